import { type ItemRef, itemName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { issuePath } from './issue.ts';
import { writeOnce } from './write-once.ts';

/** Someone whose words an issue holds. */
export interface Hand {
  role: 'author' | 'editor' | 'renamer';
  /** As REST spells it. Undefined for a deleted account. */
  login: string | undefined;
}

export interface IssueStanding {
  open: boolean;
  reopened: boolean;
  hasSubIssues: boolean;
  /** Its author, and whoever last changed its body and its title. */
  hands: Hand[];
}

type Actor = { __typename: string; login: string } | null;

interface IssueNode {
  state: string;
  stateReason: string | null;
  lastEditedAt: string | null;
  author: Actor;
  editor: Actor;
  subIssues: { totalCount: number };
  timelineItems: { nodes: ({ actor: Actor } | null)[] };
}

// `editor` covers the body alone. A new title is an event.
const STANDING = `query ($owner: String!, $repo: String!, $issue_number: Int!) {
  repository(owner: $owner, name: $repo) {
    issue(number: $issue_number) {
      state stateReason lastEditedAt author { __typename login } editor { __typename login }
      subIssues(first: 1) { totalCount }
      timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) {
        nodes { ... on RenamedTitleEvent { actor { __typename login } } }
      }
    }
  }
}`;

export async function getIssueStanding(github: GitHub, ref: ItemRef): Promise<IssueStanding> {
  const { repository } = await github.read(
    { action: `read who edited ${itemName(ref)}`, permission: 'issues: read' },
    (api) => api.graphql<{ repository: { issue: IssueNode } }>(STANDING, issuePath(ref)),
  );
  const { state, stateReason, lastEditedAt, author, editor, subIssues, timelineItems } = repository.issue;
  return {
    open: state === 'OPEN',
    reopened: stateReason === 'REOPENED',
    hasSubIssues: subIssues.totalCount > 0,
    hands: [
      handOf('author', author),
      ...(lastEditedAt ? [handOf('editor', editor)] : []),
      ...timelineItems.nodes.map((event) => handOf('renamer', event?.actor ?? null)),
    ],
  };
}

/** Closes it as completed. Closing twice does no harm, so a lost answer is simply followed by another request. */
export async function closeIssue(github: GitHub, ref: ItemRef): Promise<void> {
  const close = (): Promise<unknown> =>
    github.write({ action: `close ${itemName(ref)}`, permission: 'issues: write' }, (api) =>
      api.request('PATCH /repos/{owner}/{repo}/issues/{issue_number}', {
        ...issuePath(ref),
        state: 'closed',
        state_reason: 'completed',
      }),
    );
  await writeOnce(close, async () => undefined);
}

function handOf(role: Hand['role'], actor: Actor): Hand {
  // GraphQL drops the suffix, and a person may hold the bare name.
  return { role, login: actor?.__typename === 'Bot' ? `${actor.login}[bot]` : actor?.login };
}
