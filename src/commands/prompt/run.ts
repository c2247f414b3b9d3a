import { section } from '../../claude/prompt.ts';
import { itemName } from '../../core/references.ts';
import { delimit, fill } from '../../core/template.ts';
import { stripControl } from '../../core/text.ts';
import type { Services } from '../../pipeline/services.ts';
import { issueRef, readIssue } from '../../pipeline/subject/issue.ts';
import promptFile from './prompt.md';

const fix = section(promptFile, 'fix');
const frame = section(promptFile, 'frame');
const implement = section(promptFile, 'implement');

export async function printPrompt(
  services: Services,
  written: string | undefined,
  mode: 'auto' | 'fix' | 'implement',
): Promise<void> {
  const { ref, title, body, state, url } = await readIssue(services, await issueRef(services, written, false));
  const name = itemName(ref);
  if (state === 'closed') services.log.warn(`${name} is closed.`);
  const isFinding = mode === 'auto' ? body.includes('**Severity**:') : mode === 'fix';
  // Cleaned first: taking out a control code afterwards could join the halves of a closing tag.
  const text = stripControl(`# ${title}\n\n${body}`);
  const prompt = fill(frame, {
    verb: isFinding ? 'Fix' : 'Implement',
    name,
    issue: delimit('issue', text, { url }),
    steps: (isFinding ? fix : implement).trim(),
  });
  services.print(`${prompt}\n`);
}
