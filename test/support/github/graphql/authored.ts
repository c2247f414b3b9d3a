import type { Post } from '../model/comment.ts';
import type { Issue } from '../model/issue.ts';
import { association } from '../shapes/user.ts';
import type { Fields } from './resolver.ts';

/** The fields of everything that has an author and a body. */
export const authored: Fields<Post | Issue> = {
  id: ({ nodeId }) => nodeId,
  databaseId: ({ id }) => id,
  fullDatabaseId: ({ id }) => `${id}`,
  body: ({ body }) => body ?? '',
  url: true,
  author: true,
  createdAt: true,
  updatedAt: true,
  viewerDidAuthor: ({ author }, _, { account }) => author?.id === account.id,
  authorAssociation: (source) => association(('subject' in source ? source.subject : source).repo, source.author),
};
