import type { Tier } from '../../claude/models.ts';
import { section } from '../../claude/prompt.ts';
import { repositoryTools } from '../../claude/tools/repository.ts';
import { messageOf } from '../../core/errors.ts';
import type { Capture, Finding } from '../../core/report.ts';
import { delimit } from '../../core/template.ts';
import { stands } from '../../findings/verdict.ts';
import type { Tree } from '../../git/tree.ts';
import type { Knowledge } from '../context/load.ts';
import type { Wiki } from '../context/wiki.ts';
import type { Runtime } from '../services.ts';
import type { Sessions } from '../sessions.ts';
import { citedPagesAnswer, citedPatternsAnswer, type Drafts } from './answer.ts';
import { Code } from './code.ts';
import { loadKnown } from './known.ts';
import { abridge, lessonsOf } from './material.ts';
import { PageFinder } from './page-finder.ts';
import promptFile from './prompt.md';
import { proposalsOf } from './proposals.ts';

const instructions = section(promptFile, 'instructions');
const memoryTask = section(promptFile, 'memory-task');
const task = section(promptFile, 'task');

const MAX_DECISION_TOPICS = 40;

export interface CaptureContext {
  runtime: Runtime;
  sessions: Sessions;
  tier: Tier;
  knowledge: Knowledge;
  /** For the provenance marker, such as `owner/repo#123`. */
  source: string;
  /** Without it, no update to a pattern is proposed. */
  wiki?: Wiki;
  /** What was decided and why, such as a plan and its report. With it, memory pages are proposed too. */
  decisions?: string;
  /** The code that was read. Without it, pages cite nothing and rules get no backtest. */
  tree?: Tree;
}

/** Proposes wiki pages from a run's findings. It writes nothing, and its failure is only a warning. */
export async function captureFromFindings(findings: Finding[], context: CaptureContext): Promise<Capture | undefined> {
  const { runtime, sessions, tier, knowledge, source } = context;
  const lessons = lessonsOf(findings);
  const decisions = abridge(context.decisions?.trim() ?? '');
  if (lessons.length === 0 && !decisions) return undefined;
  runtime.progress.stage('Proposing wiki pages');
  try {
    const known = await loadKnown(knowledge, await context.wiki?.files());
    const finder = new PageFinder(known.pages);
    const topics = [...lessons, ...decisions.split(/\n(?=#+ )/, MAX_DECISION_TOPICS).filter(Boolean)];
    const { answer } = await sessions.run<Drafts>({
      pass: 'capture',
      tier,
      instructions: { name: 'capture', template: instructions },
      data: [
        delimit('existing_pages', finder.listing(topics)),
        delimit('findings', lessons.join('\n')),
        delimit('decisions', decisions),
      ].filter(Boolean),
      task: decisions ? { name: 'capture-memory', template: memoryTask } : { name: 'capture', template: task },
      tools: [...finder.tools(), ...(context.tree ? repositoryTools({ head: context.tree }) : [])],
      schema: decisions ? citedPagesAnswer : citedPatternsAnswer,
    });
    const { secrets, log, signal } = runtime;
    const code = context.tree && new Code(context.tree);
    return await proposalsOf(answer, known, { source, secrets, log, signal, code, findings: findings.filter(stands) });
  } catch (error) {
    runtime.signal.throwIfAborted();
    runtime.log.warn(`No wiki pages were proposed: ${messageOf(error)}.`);
    return undefined;
  }
}
