// The baseline: the same model and tools, asked plainly.

import * as z from 'zod';
import type { Analysis, Finding } from '../../core/report.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import { oneLine, truncate } from '../../core/text.ts';
import { lineNumber } from '../../findings/anchor.ts';
import { planOf, type ReviewContext } from '../../pipeline/review/analyse.ts';

export { open } from '../../pipeline/review/analyse.ts';

const TEAM_TOOLS = ['read_pattern', 'read_memory', 'brain_search'];
const template = 'Review this pull request, and give the comments that you would really post.';
const commentsAnswer = z.object({
  comments: z.array(z.object({ file: z.string(), line: z.number(), text: z.string() })),
});

export async function analyse(context: ReviewContext): Promise<Pick<Analysis, 'findings' | 'passes'>> {
  const { code, models, sessions } = context;
  const { tools } = await planOf(context);
  const { answer } = await sessions.run({
    pass: 'plain',
    tier: models.setup.tiers.main,
    instructions: { name: 'plain', template },
    data: [
      paragraphs(
        delimit('description', paragraphs(code.about.title, code.about.body)),
        'The diff tool has the change.',
      ),
    ],
    tools: tools.filter(({ name }) => !TEAM_TOOLS.includes(name)),
    schema: commentsAnswer,
  });
  // A comment has no severity, so none is filtered out.
  const findings = answer.comments.map(
    ({ file, line, text }): Finding => ({
      ...{ id: '', severity: 'BLOCKING', action: '', unverified: false, fingerprint: '' },
      file,
      line: lineNumber(line),
      title: truncate(oneLine(text), 80),
      problem: text,
    }),
  );
  return { findings, passes: [] };
}
