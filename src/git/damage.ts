import { UserError } from '../core/errors.ts';

/** Git could not read something that its repository should hold. */
export interface Damage {
  /** Git's own words. */
  complaint: string;
  /** Whether git's exit code would have passed for an answer, such as "no match". */
  silent: boolean;
  /** Whether the command has already been run again after a repair. */
  repeated: boolean;
}

/** Resolves to true after a repair, and to false when the result may be handed on as it is. */
export type DamageHandler = (damage: Damage) => Promise<boolean>;

export class DamageError extends UserError {}

const ID = '[0-9a-f]{40}';
/** `git grep` says this and goes on to the next file. */
const SKIPPED = new RegExp(`^error: ('.*': unable to read ${ID}.*)`, 'm');
const COMPLAINTS = [
  `(unable to|could not|failed to|can't) (read|stream|parse|unpack|load) [a-z :(-]*${ID}`,
  `(loose |packed )?object .* is (corrupt|empty)`,
  `object ${ID}\\w* not a `,
  `(missing \\w+|invalid) object (\\d+ |')?${ID}`,
  'corrupt loose object|hash mismatch|inflate: |not a tree object|too-short tree object',
  'bad (tree )?object (HEAD|refs/)|your current branch appears to be broken',
  'pack has \\d+ unresolved delta|.*possible repository corruption',
  '(.*: )?index file (corrupt|smaller than expected)|(unexpected|unterminated) line in .*packed-refs',
  'not a git repository: |bad config line|(bad \\w+ config|missing) value .*for .core\\.|Expected git repo version',
];
const COMPLAINT = new RegExp(`^(?:remote: )?(?:error|fatal): ((?:${COMPLAINTS.join('|')}).*)`, 'im');

/** Git has no exit code for damage: 1 may be "no" or a missing commit, and 128 is any failure. */
export function complaintIn(stderr: string, exitCode: number): string | undefined {
  if (stderr === '') return undefined;
  return (SKIPPED.exec(stderr) ?? (exitCode === 0 ? null : COMPLAINT.exec(stderr)))?.[1]?.trim();
}
