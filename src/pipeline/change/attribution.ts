import type { Log } from '../../core/log.ts';
import type { Tree } from '../../git/tree.ts';
import { Guidance } from '../context/guidance.ts';

const POLICIES = ['AGENTS.md', 'CLAUDE.md', 'CONTRIBUTING.md', '.github/CONTRIBUTING.md', '.claude/settings.json'];
const FORBIDS = [
  /\b(no|never|not|don['’]t|without|omit|avoid)\b(?! (forget|omit|remove|drop|leave))[^.;\n]{0,60}?(assisted-by|\b(ai|llm|claude)[ -](attribution|trailers?))/i,
  /(assisted-by|\bai[ -]attribution)[^.;\n]{0,40}?\b(forbidden|prohibited|banned|not (allowed|accepted|permitted))/i,
  /"includeCoAuthoredBy"\s*:\s*false|"commit"\s*:\s*""/,
];
/** "Never commit without Assisted-by" asks for the trailer. */
const DEMANDS = /\b(no|never|not|don['’]t)\b[^.;\n]{0,60}?\bwithout\b[^.;\n]{0,30}?assisted-by/i;

/** Whether the repository's contribution rules leave room for an `Assisted-by` trailer. */
export async function allowsAttribution(rules: Tree, log: Log): Promise<boolean> {
  const pages = await new Guidance(rules, log).pages(POLICIES);
  return !pages.some(({ text }) => !DEMANDS.test(text) && FORBIDS.some((wording) => wording.test(text)));
}
