import { MAX_BODY_CHARACTERS } from '../../github/comments.ts';

/** Renders ever shorter versions until GitHub would take one. The last must be of bounded size. */
export function firstThatFits<T>(versions: Iterable<T>, render: (version: T) => string): string {
  for (const version of versions) {
    const body = render(version);
    if (body.length <= MAX_BODY_CHARACTERS) return body;
  }
  throw new Error('Even the shortest version of the comment is too long.');
}

/** Ever smaller counts below `from`, ending at `floor`. */
export function* shrinking(from: number, floor: number): Generator<number> {
  for (let count = from; count > floor; ) {
    count = Math.max(floor, Math.floor(count * 0.75));
    yield count;
  }
}
