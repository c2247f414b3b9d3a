import { sha256 } from '../../core/hash.ts';
import type { Issue } from '../../github/issue.ts';
import { code, codeBlock, inline, paragraphs, prose } from '../../report/markdown-text.ts';
import type { PlanAnswer } from './answers.ts';
import { bullets, contentOf, type Draft, isKind } from './comments.ts';
import type { Discussion } from './discussion.ts';
import { PLAN_DATA, type Plan, VERSION } from './state.ts';

const PLANNED_FOR = /<!-- planwerk-agent:planned-for sha256:([0-9a-f]+) -->/g;
const STATUS = /^[ \t*`]*STATUS[*`]*:[ \t*`]*([A-Z_]+)/gm;

/** Ticking a box or saving the issue in another editor does not change it. */
export function fingerprintOf({ title, body }: Pick<Issue, 'title' | 'body'>): string {
  const lines = body
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd().replace(/^(\s*(?:[-*+]|\d+[.)])\s+)\[[xX]\]/, '$1[ ]'));
  return sha256(`${title.trim()}\n\n${lines.join('\n').trim()}`);
}

export function plannedFor(fingerprint: string): string {
  return `<!-- planwerk-agent:planned-for sha256:${fingerprint} -->`;
}

/** The newest plan, if it is ready and was made for the issue as it is now. */
export function postedPlan({ comments }: Discussion, fingerprint: string): Plan | undefined {
  const body = comments.findLast(
    ({ body }) => isKind(body, 'plan') && (lastMatch(body, PLANNED_FOR) ?? fingerprint) === fingerprint,
  )?.body;
  if (!body) return undefined;
  const text = contentOf(body, 'plan');
  // The Go tool's plans are prose alone, and were reviewed before they were posted.
  const ready = lastMatch(text, STATUS) === 'PLAN_READY';
  const data = PLAN_DATA.read(body) ?? { packages: [], paths: [], commands: [], ready, reviewed: true };
  return data.ready ? { ...data, version: VERSION, text } : undefined;
}

export function planOf(answer: PlanAnswer, reviewed: boolean): Plan {
  const { work_packages: packages, verification_commands: commands, status } = answer;
  const paths = [...new Set(packages.flatMap(({ files }) => files.map(({ path }) => path)))];
  const titles = packages.map(({ title }) => title);
  const ready = status === 'PLAN_READY';
  return { version: VERSION, text: renderPlan(answer), packages: titles, paths, commands, ready, reviewed };
}

export function planComment({ text, ...data }: Plan, fingerprint: string, model: string): Draft {
  return {
    kind: 'plan',
    blocks: [text],
    model,
    markers: [plannedFor(fingerprint), PLAN_DATA.render({ ...data, version: VERSION })],
  };
}

function renderPlan(plan: PlanAnswer): string {
  const commands = plan.verification_commands;
  return paragraphs(
    prose(plan.approach),
    ...plan.work_packages.map(({ title, files, steps, criteria }, index) =>
      paragraphs(
        `### ${index + 1}. ${inline(title)}`,
        files.length > 0 &&
          `**Files**: ${files.map(({ path, is_new }) => code(path) + (is_new ? ' (new)' : '')).join(', ')}`,
        prose(steps),
        criteria.length > 0 && `**Meets**: ${criteria.map(inline).join('; ')}`,
      ),
    ),
    '### Verification commands',
    commands.length > 0 ? codeBlock(commands.join('\n'), 'sh') : 'None.',
    bullets('Risks and assumptions', plan.risks),
    bullets('Open questions', plan.questions),
    `STATUS: ${plan.status}`,
  );
}

function lastMatch(text: string, pattern: RegExp): string | undefined {
  return [...text.matchAll(pattern)].at(-1)?.[1];
}
