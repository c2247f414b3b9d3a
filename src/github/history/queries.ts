import { PAGE_INFO } from '../paging.ts';

const WRITTEN = 'id url body author { login } authorAssociation createdAt updatedAt';
const THREAD_COMMENT = `${WRITTEN} state`;
const REFERENCE = 'number repository { nameWithOwner }';

/** `$nested` and `$threads` are page sizes. */
const THREAD = `id path line originalLine isResolved isOutdated comments(first: $threads) { ${PAGE_INFO} nodes { ${THREAD_COMMENT} } }`;

const NESTED = {
  labels: { fields: 'name' },
  comments: { fields: WRITTEN },
  reviews: { fields: `${WRITTEN} state submittedAt` },
  reviewThreads: { fields: THREAD, size: '$threads' },
  commits: { fields: 'commit { oid committedDate message }' },
  closingIssuesReferences: { fields: REFERENCE },
  closedByPullRequestsReferences: { fields: REFERENCE, filter: ', includeClosedPrs: true' },
};

export type NestedField = keyof typeof NESTED;
export const NESTED_FIELDS = Object.keys(NESTED) as NestedField[];

function nested(field: NestedField, paging = '', fields = NESTED[field].fields): string {
  const { size = '$nested', filter = '' }: { fields: string; size?: string; filter?: string } = NESTED[field];
  return `${field}(first: ${size}${filter}${paging}) { ${PAGE_INFO} nodes { ${fields} } }`;
}

const ITEM = `__typename id number url title body author { __typename login } authorAssociation
  createdAt updatedAt closedAt repository { nameWithOwner } ${nested('labels')} ${nested('comments')}`;

export const ITEMS = `query Items($ids: [ID!]!, $nested: Int!, $threads: Int!) {
  nodes(ids: $ids) {
    ... on Issue {
      ${ITEM} issueState: state stateReason ${nested('closedByPullRequestsReferences')}
      timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) { nodes { ... on ClosedEvent { closer { ... on Commit { oid } } } } }
    }
    ... on PullRequest {
      ${ITEM} pullState: state mergedAt baseRefName
      ${nested('closingIssuesReferences')} ${nested('reviews')} ${nested('reviewThreads')} ${nested('commits')}
    }
  }
}`;

/** A further page of one of a node's lists. */
export function nextPageQuery(type: string, field: NestedField): string {
  const size = field === 'reviewThreads' ? '$threads' : '$nested';
  const fields = type === 'PullRequestReviewThread' ? THREAD_COMMENT : undefined;
  return `query NextPage($id: ID!, $after: String, ${size}: Int!) {
    node(id: $id) { ... on ${type} { page: ${nested(field, ', after: $after', fields)} } }
  }`;
}

function listing(kind: string, field: string): string {
  return `${kind}: ${field}(first: $size, after: $${kind}After, orderBy: { field: UPDATED_AT, direction: DESC })
    @include(if: $${kind}) { totalCount ${PAGE_INFO} nodes { id number updatedAt } }`;
}

export const LISTING = `query Listing(
  $owner: String!, $name: String!, $size: Int!, $issue: Boolean!, $issueAfter: String, $pull: Boolean!, $pullAfter: String
) {
  repository(owner: $owner, name: $name) { ${listing('issue', 'issues')} ${listing('pull', 'pullRequests')} }
}`;

export const COMMITS = `query Commits($owner: String!, $name: String!, $head: String!, $size: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    nameWithOwner
    object(expression: $head) {
      ... on Commit {
        oid
        history(first: $size, after: $after) {
          totalCount ${PAGE_INFO}
          nodes { oid committedDate associatedPullRequests(first: 5) { nodes { ${REFERENCE} merged } } }
        }
      }
    }
  }
}`;
