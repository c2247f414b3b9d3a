import { type ChangedFile, linesOf } from '../../core/change.ts';
import type { RuleHit } from '../../knowledge/rules/match.ts';

const OURS = /planwerk-ignore:\s*\w.*/;
const LINTERS =
  /\b(?:nolint|noqa|nosec|nosemgrep|NOSONAR|NOLINT|eslint-disable|biome-ignore|lint:ignore|pylint: *disable|shellcheck disable|hadolint ignore|zizmor: *ignore|@?SuppressWarnings)\b.*|#\[(?:allow|expect)\(.*/;
const ONLY_A_COMMENT = /^\s*(?:\/\/|\/\*|#|--|<!--|@)/;

/**
 * Whether a comment on or above a hit excuses it: ours, or for a built-in rule a linter's. One that `change` itself
 * adds is only claimed, since a change never sets the rules of its own review.
 */
export function excuseFor(
  { pattern, text, above }: RuleHit,
  change: ChangedFile | undefined,
): { comment: string; claimed: boolean } | undefined {
  const lines = [...text.split('\n'), ...(ONLY_A_COMMENT.test(above) ? [above] : [])];
  const forms = pattern.tier === 'built-in' ? [OURS, LINTERS] : [OURS];
  const comment = lines.flatMap((line) => forms.flatMap((form) => form.exec(line)?.[0].trim() ?? []))[0];
  if (comment === undefined) return undefined;
  const count = (kind: string): number =>
    (change ? linesOf(change) : []).filter((line) => line.kind === kind && line.text.includes(comment)).length;
  return { comment, claimed: count('added') > count('removed') };
}
