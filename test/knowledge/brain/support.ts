import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Secrets } from '../../../src/core/secrets.ts';
import { renderItem } from '../../../src/knowledge/mirror/item-file.ts';
import { itemFile } from '../../../src/knowledge/mirror/items.ts';
import { withMirrorIndex } from '../../../src/knowledge/search/mirror-index.ts';
import { parseQuery } from '../../../src/knowledge/search/query.ts';

const TIME = '2026-01-01T00:00:00Z';

export function comment(text) {
  return {
    kind: 'comment',
    id: 'IC_1',
    url: '',
    author: 'dev',
    association: 'NONE',
    created: TIME,
    updated: TIME,
    text,
  };
}

export function item(number, { body = '', comments = [], ...fields } = {}) {
  return {
    kind: 'issue',
    repo: 'acme/shop',
    number,
    id: `I_${number}`,
    url: `https://github.com/acme/shop/issues/${number}`,
    title: 'Untitled',
    state: 'open',
    stateReason: '',
    author: 'dev',
    authorIsBot: false,
    authorAssociation: 'MEMBER',
    labels: [],
    createdAt: TIME,
    updatedAt: TIME,
    closedAt: '',
    mergedAt: '',
    baseBranch: '',
    closedByPrs: [],
    closerCommit: '',
    closesIssues: [],
    blocks: [{ kind: 'body', text: body }, ...comments.map(comment)],
    ...fields,
  };
}

/** Writes a finished mirror of acme/shop, or adds to it, and gives a way to search it in this process. */
export function writeMirror(cacheDir, items, files = {}) {
  const directory = join(cacheDir, 'brain/acme/shop');
  const state = JSON.stringify({ version: 1, repo: 'acme/shop', synced_at: TIME, items: { cursor: TIME } });
  const itemFiles = Object.fromEntries(items.map((each) => [itemFile(each), renderItem(each)]));
  for (const [name, text] of Object.entries({ ...itemFiles, 'state.json': state, ...files })) {
    const file = join(directory, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(`${file}.new`, text);
    renameSync(`${file}.new`, file);
  }
  const warnings = [];
  const log = { debug() {}, warn: (text) => warnings.push(text) };
  const context = { directory, redact: new Secrets().redact, log, signal: new AbortController().signal };
  const search = (query, filters = {}) =>
    withMirrorIndex(context, (index) =>
      index.search(parseQuery(query), { types: [], labels: [], limit: 10, ...filters }),
    );
  const numbers = async (query, filters) => (await search(query, filters)).map(({ number }) => number);
  const show = (id) => withMirrorIndex(context, (index) => index.show(id));
  return { directory, context, warnings, search, numbers, show };
}
