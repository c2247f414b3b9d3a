import { isUtf8 } from 'node:buffer';
import pLimit from 'p-limit';
import { splitLines } from '../../core/patch.ts';
import type { Secrets } from '../../core/secrets.ts';
import { Locator } from '../../findings/locate.ts';
import type { Scope } from './scope.ts';

const MAX_QUOTED_FILE_BYTES = 16 * 1024 * 1024;

/** Looks for quotes in the code as the model saw it, with secrets masked. */
export function locatorFor(scope: Scope, secrets: Secrets): Locator {
  const limit = pLimit(4);
  return new Locator({
    files: scope.files,
    async lines(path, side) {
      const tree = scope[side];
      const entry = await tree?.find(path);
      if (!tree || !entry || entry.size > MAX_QUOTED_FILE_BYTES) return undefined;
      // A submodule has no blob; this is the line that a patch shows for it.
      if (entry.kind === 'submodule') return [`Subproject commit ${entry.object}`];
      const [bytes] = await limit(() => tree.read([entry]));
      return splitLines(secrets.redact(new TextDecoder().decode(bytes)));
    },
    async isUtf8(path) {
      const entry = await scope.head.find(path);
      return (await limit(() => scope.head.read(entry ? [entry] : []))).every((bytes) => isUtf8(bytes));
    },
  });
}
