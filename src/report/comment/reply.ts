// The comment with which `respond` answers a mention.

export type ReplyState = 'working' | 'done' | 'failed';

const MARKER = /\n<!-- planwerk-agent:reply v1 to=(\w+-\d+) state=(working|done|failed) -->\s*$/;

/** Its last line. `to` is the end of the mention's address, such as `issuecomment-12`. */
export function replyMarker(to: string, state: ReplyState): string {
  return `<!-- planwerk-agent:reply v1 to=${to} state=${state} -->`;
}

export function readReply(body: string): { to: string; state: ReplyState } | undefined {
  const [, to, state] = MARKER.exec(body) ?? [];
  return to ? { to, state: state as ReplyState } : undefined;
}

/** The mentions among these comments that have had their answer, such as `issuecomment-12`. */
export function answeredMentions(comments: { body: string; ours: boolean }[]): Set<string> {
  const replies = comments.flatMap(({ body, ours }) => (ours && readReply(body)) || []);
  return new Set(replies.filter(({ state }) => state === 'done').map(({ to }) => to));
}
