import { plural } from '../../core/text.ts';
import type { GuardedChange } from '../../pipeline/change/guarded.ts';
import type { ShipOptions } from './context.ts';
import type { Inspection } from './inspect.ts';

interface Facts {
  guarded: GuardedChange[];
  unresolved: string[];
  foreign: Inspection['foreign'];
  /** The foreign commits that the branch had before the wait for CI. */
  known: Inspection['foreign'];
}

interface Judgement {
  /** What keeps a green commit from being merged unattended. */
  objections: string[];
  remarks: string[];
}

export function judge({ guarded, unresolved, foreign, known }: Facts, options: ShipOptions): Judgement {
  const objections: string[] = [];
  const remarks: string[] = [];
  if (guarded.length > 0) {
    const changes = [...new Set(guarded.map(({ path, what }) => `${path} ${what}`))].join('; ');
    if (options.allowGuardedChanges) remarks.push(`Guarded changes were allowed: ${changes}.`);
    else objections.push(`A person must merge it, or pass --allow-guarded-changes: ${changes}.`);
  }
  if (unresolved.length > 0) {
    objections.push(`A person must merge it, since implement left this unresolved: ${unresolved.join('; ')}`);
  }
  if (foreign.size > 0) {
    const commits = `${plural(foreign.size, 'commit')} by ${[...new Set(foreign.values())].join(', ')}`;
    if ([...foreign.keys()].every((key) => known.has(key))) remarks.push(`It has ${commits}.`);
    else objections.push(`Someone pushed while ship waited for CI: it has ${commits}. Look, and run ship again.`);
  }
  return { objections, remarks };
}
