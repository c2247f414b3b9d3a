// The two things that `respond` does itself. Both only read.
import * as z from 'zod';
import { section } from '../../claude/prompt.ts';
import { itemName, repoName } from '../../core/references.ts';
import { delimit } from '../../core/template.ts';
import { truncate } from '../../core/text.ts';
import { type Asker, prepareAsk } from '../../pipeline/ask.ts';
import { citedMemory } from '../../pipeline/capture/answer.ts';
import { Code } from '../../pipeline/capture/code.ts';
import { loadKnown } from '../../pipeline/capture/known.ts';
import { proposalOf } from '../../pipeline/capture/proposals.ts';
import { type Knowledge, loadKnowledge } from '../../pipeline/context/load.ts';
import { type KnowledgeOptions, type KnowledgeSources, resolveKnowledge } from '../../pipeline/context/resolve.ts';
import type { Models } from '../../pipeline/models.ts';
import type { Services } from '../../pipeline/services.ts';
import { Sessions } from '../../pipeline/sessions.ts';
import { keepProposals } from '../../pipeline/write-back/keep.ts';
import { code, codeBlock, inline, labelled, paragraphs, prose } from '../../report/markdown-text.ts';
import type { Mention } from './event.ts';
import promptFile from './prompt.md';
import type { Surroundings } from './surroundings.ts';

const MAX_ANSWER_CHARACTERS = 8000;
const pageSchema = citedMemory.omit({ revises: true });
const answerSchema = z.object({ answer: z.string().min(1) });

export interface Asked {
  services: Services;
  models: Models;
  options: KnowledgeOptions;
  mention: Mention;
  surroundings: Surroundings;
}

interface Reader {
  ask<T>(name: string, schema: z.ZodType<T>): Promise<T>;
  sources: KnowledgeSources;
  knowledge: Knowledge;
  code: Code;
}

export async function answerQuestion(asked: Asked): Promise<string> {
  const { ask } = await readerFor(asked);
  asked.services.progress.stage('Reading the code');
  return prose(truncate((await ask('answer', answerSchema)).answer, MAX_ANSWER_CHARACTERS));
}

/** The session has read text that anyone may have written, so the page is proposed as a review's is, and never pushed. */
export async function proposeMemory(asked: Asked): Promise<string> {
  const { services, mention } = asked;
  const {
    ask,
    sources,
    knowledge,
    code: cited,
  } = await readerFor({ ...asked, options: { ...asked.options, wiki: true } });
  services.progress.stage('Writing the page');
  const draft = await ask('remember', pageSchema);
  const source = itemName(mention.item);
  const known = await loadKnown(knowledge, await sources.wiki?.files());
  const page = await proposalOf(draft, known, {
    source,
    secrets: services.secrets,
    signal: services.signal,
    code: cited,
  });
  if ('reason' in page) return `${code(page.path)} is not proposed: ${inline(page.reason)}.`;
  const wiki = sources.wiki ?? sources.absentWiki;
  if (wiki)
    await keepProposals(services, { capture: { patterns: [], memory: [page] }, source, wiki, command: 'review' });
  return paragraphs(
    `Proposed for the wiki of ${inline(repoName(mention.item.repo))}. Save it there as ${code(page.path)}, and every run that reads the wiki will know it.`,
    codeBlock(page.body, 'markdown'),
    labelled('Why', page.rationale),
  );
}

async function readerFor({ services, models, options, mention, surroundings }: Asked): Promise<Reader> {
  const sources = await resolveKnowledge(services, surroundings.workspace, options, mention.item.repo);
  const { code, data } = await surroundings.open();
  const knowledge = await loadKnowledge(sources, code, services.log);
  const sessions = Sessions.open(services, models, {
    command: 'respond',
    subject: itemName(mention.item),
    scope: undefined,
  });
  const focus = { text: mention.words, paths: code.changedPaths };
  const asker: Asker = await prepareAsk({ services, models, code, knowledge, sessions }, focus);
  const request = delimit('request', mention.words || '(only the mention)', { author: mention.author });
  const prompt = (name: string): { name: string; template: string } => ({ name, template: section(promptFile, name) });
  return {
    ask: async (pass, schema) =>
      (
        await asker.ask({
          pass,
          instructions: prompt(pass),
          data: [...data, request],
          task: prompt(`${pass}-task`),
          schema,
        })
      ).answer,
    sources,
    knowledge,
    code: new Code(code.rules),
  };
}
