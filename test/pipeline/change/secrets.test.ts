import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { dummyKey, dummyToken } from '../../support/dummy-secrets.ts';
import { test, write } from '../../support/editing.ts';

const [LIVE, STAGING] = [dummyToken('live'), dummyToken('staging')];
const MASK = '[REDACTED:github-token]';
const edit = (path: string, old: string, next: string) => ({ name: 'edit', input: { path, old, new: next } });

test('a file with secrets is edited and rewritten through their masks', async ({ github, editing }) => {
  const key = dummyKey();
  const masked = key.map((line) => (line.startsWith('-') ? line : '[REDACTED:private-key]'));
  const files = { a: `é\r\nlive = "${LIVE}"\r\nstaging = "${STAGING}"\r\n`, b: `${key.join('\n')}\n`, c: LIVE };
  const { call, work } = await editing(github.createRepo('acme/shop', { files }));

  const results = await call(
    { name: 'read', input: { path: 'a' } },
    edit('a', `staging = "${MASK}"`, `trial = "${MASK}" # ü`),
    write('a', `trial = "${MASK}"\nlive = "${MASK}"\n`),
    write('b', `# The key\n${masked.join('\n')}\n`),
    edit('c', MASK, 'process.env.TOKEN'),
  );

  expect(results[0].text).toBe(`1|é\n2|live = "${MASK}"\n3|staging = "${MASK}"`);
  expect(results.filter(({ isError }) => isError)).toEqual([]);
  expect(['a', 'b', 'c'].map((path) => readFileSync(join(work.root, path), 'utf8'))).toEqual([
    `trial = "${STAGING}"\r\nlive = "${LIVE}"\r\n`,
    `# The key\n${files.b}`,
    'process.env.TOKEN',
  ]);
});

test('a mask is not written, and no secret takes the place of another', async ({ github, editing }) => {
  const files = { a: `live:\n  token: ${LIVE}\nstaging:\n  token: ${STAGING}\n` };
  const { call, work } = await editing(github.createRepo('acme/shop', { files }));

  const results = await call(
    write('b', MASK),
    edit('a', 'live:', `copy: ${MASK}\nlive:`),
    edit('a', 'live:\n  token: [REDACTED', 'x'),
    edit('a', LIVE.slice(0, 10), 'x'),
    write('a', `staging:\n  token: ${MASK}\nlive:\n  token: ${MASK}\n`),
  );

  expect(results.map(({ isError }) => isError)).toEqual(results.map(() => true));
  expect(await work.uncommitted()).toEqual([]);
});

test('a mask that a script wrote is not committed, unlike text that the project has', async ({ github, editing }) => {
  const files = { a: `${LIVE}\n`, 'log.test': 'shows [REDACTED:jwt]\n' };
  const { call, editor, work } = await editing(github.createRepo('acme/shop', { files }));
  await call(edit('log.test', 'shows', 'is [REDACTED:jwt] or'));
  expect(await editor.commit({ message: 'Test the log' })).toBeDefined();

  writeFileSync(join(work.root, 'a'), `${MASK}\n`);

  await expect(editor.commit({ message: 'Tidy' })).rejects.toThrow(`a file has ${MASK}`);
});
