import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import which from 'which';
import { answer, httpError, test } from '../../support/world.ts';
import { featurePage, mapper, merge, storeOf } from '../support.ts';
import { closed, serve, TOKEN } from './support.ts';

const executablePath = which.sync('chromium', { nothrow: true });
const inBrowser = test.skipIf(!executablePath && process.env.PLANWERK_TEST_BROWSER !== 'required');
const entry = (date, text, number) =>
  `${date}: ${text} ([acme/shop#${number}](https://github.com/acme/shop/pull/${number}))`;
const PAGES = {
  'features/checkout.md': featurePage(
    'Checkout',
    'The route in `src/checkout/submit.ts` prices the cart, reserves stock and then charges the card. An order is stored only once the charge has succeeded.\n\n- A reservation lasts **15 minutes**, after which `releaseExpired` frees the stock.\n- Each charge carries an idempotency key, so a second click never pays twice.\n- Cancelled orders are handled by [Refunds](refunds.md).',
    entry('2026-03-04', 'Stock is reserved before the charge.', 214),
    entry('2026-02-17', 'Charges carry an idempotency key.', 188),
    entry('2026-01-09', 'Added checkout for guests.', 131),
  ).replace('Checkout serves customers.', 'Customers turn a cart into a paid order, with or without an account.'),
  'features/refunds.md': featurePage('Refunds', 'A refund returns the stock.', entry('2026-02-02', 'Added.', 160)),
  'features/gift-cards.md': featurePage('Gift cards', 'A code holds a balance.', entry('2026-02-03', 'Added.', 161)),
};

async function openPage(url) {
  if (!executablePath) throw new Error('PLANWERK_TEST_BROWSER is "required", and chromium is not on PATH.');
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  onTestFinished(() => browser.close());
  const page = await (await browser.newContext({ viewport: { width: 1180, height: 760 } })).newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error));
  await page.goto(url);
  const folder = process.env.PLANWERK_TEST_SCREENSHOTS;
  return {
    page,
    errors,
    heading: (name) => page.getByRole('heading', { level: 1, name }).waitFor(),
    shoot: (name) => folder && page.screenshot({ path: join(folder, `${name}.png`) }),
  };
}

inBrowser('browse, search, ask and watch jobs', async ({ world, github, claude }) => {
  world.write(PAGES, storeOf(world));
  const repo = github.createRepo('acme/shop', { files: { 'a.ts': 'one\n' } });
  const server = await serve(world);
  const { page, errors, heading, shoot } = await openPage(server.link);
  const link = (name) => page.locator('main').getByRole('link', { name });
  await heading('Features');
  expect(page.url()).toBe(`${server.url}/#/index`);
  await link('Checkout').click();
  await heading('Checkout');
  await shoot('page');
  await link('Refunds').click();
  await heading('Refunds');
  await page.goBack();
  await heading('Checkout');

  await page.keyboard.type('/stock\n');
  await heading('Search');
  expect(await page.locator('mark').allTextContents()).toContain('stock');
  await shoot('search');

  const citations = [{ page: 'features/checkout', quote: 'A reservation lasts 15 minutes' }];
  claude.queue(
    ...['For **15 minutes**.', 'It is freed.'].map((text) => answer({ citations, answer: text, basis: 'wiki' })),
  );
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.getByRole('link', { name: 'Ask' }).click();
  await heading('Ask');
  await page.keyboard.type('How long is stock held?\n');
  await link('Checkout').waitFor();
  await page.reload();
  await heading('Ask');
  await page.keyboard.type('And then?\n');
  await page.getByText('It is freed.').waitFor();
  expect(claude.requests[1].raw).toContain('How long is stock held?');
  await shoot('ask');

  await page.getByRole('link', { name: 'Jobs' }).click();
  await server.deliver(closed(1));
  await page.getByText('it does not exist').waitFor();
  await shoot('failed');
  merge(repo, 'Export', { 'src/export.ts': 'x\n' });
  claude.handle(mapper());
  await page.getByRole('button', { name: 'Retry' }).click();
  await link('Invoice export').waitFor();
  await page.getByText('Tool calls (3)').click();
  await page.getByText('wiki_search invoice').waitFor();
  await page.setViewportSize({ width: 375, height: 760 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  await shoot('phone');
  expect(errors).toEqual([]);
});

inBrowser('a deep link survives signing in, and page text stays text', async ({ world }) => {
  const text =
    '<script>window.ran=1</script> <img src=x onerror="window.ran=1"> [a](javascript:window.ran=1) ![b](/b.png)';
  world.write({ 'features/odd.md': featurePage('Odd', text) }, storeOf(world));
  const { url } = await serve(world, { env: { CODEBASE_WIKI_TOKEN: TOKEN } });
  const { page, heading } = await openPage(`${url}/#/features/odd`);
  await heading('Sign in');
  await page.keyboard.type(`${TOKEN}\n`);
  await heading('Odd');
  expect(await page.locator('main :is(script, img, [href])').count()).toBe(0);
  expect(await page.locator('main').textContent()).toContain('<script>');
  await expect(page.addScriptTag({ content: 'window.ran = 1' })).rejects.toThrow('Content Security Policy');
});

inBrowser('every view asks for the token, and signing in or out holds for all tabs', async ({ world }) => {
  world.write(PAGES, storeOf(world));
  const { url } = await serve(world, { env: { CODEBASE_WIKI_TOKEN: TOKEN } });
  const { page, errors, heading, shoot } = await openPage(url);
  for (const view of ['ask', 'ask/1', 'jobs', 'digests', 'search?q=stock', 'features/gone', 'index']) {
    await page.goto('about:blank');
    await page.goto(`${url}/#/${view}`);
    await heading('Sign in');
  }
  await page.keyboard.type('a-wrong-token\n');
  await page.getByText('That token is wrong.').waitFor();
  await shoot('sign-in');
  const other = await page.context().newPage();
  const inOther = (name) => other.getByRole('heading', { level: 1, name }).waitFor();
  await other.goto(`${url}/#/features/refunds`);
  await inOther('Sign in');

  await page.getByLabel('Access token').fill(TOKEN);
  await page.getByRole('button', { name: 'Sign in' }).click();
  await Promise.all([heading('Features'), inOther('Refunds')]);
  await other.goto(`${url}/#/digests?token=an-old-link`);
  await inOther('Digests');
  await shoot('signed-in');

  await page.getByRole('button', { name: 'Sign out' }).click();
  await Promise.all([heading('Sign in'), inOther('Sign in')]);
  expect(await page.locator('body').innerText()).not.toMatch(/Refunds|Sign out/);
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
  expect(errors).toEqual([]);
});

inBrowser('a token that stops working while a view is open is asked for again', async ({ world }) => {
  const first = await serve(world, { env: { CODEBASE_WIKI_TOKEN: TOKEN } });
  const { page, heading } = await openPage(`${first.url}/#/ask?token=${TOKEN}`);
  await heading('Ask');
  first.running.kill('SIGTERM');
  await first.running.result;
  await serve(world, { args: ['--port', new URL(first.url).port], env: { CODEBASE_WIKI_TOKEN: `${TOKEN}-2` } });

  await page.keyboard.type('How?\n');

  await heading('Sign in');
  expect(await page.locator('main').innerText()).not.toContain('Authorization');
});

inBrowser('from an empty wiki to a page that is read again', async ({ world, github, claude }) => {
  const repo = github.createRepo('acme/shop', { files: { 'a.ts': 'one\n' } });
  const server = await serve(world);
  const { page, errors, shoot } = await openPage(server.link);
  await page.getByText(`${server.url}/webhooks/github`).waitFor();
  await shoot('empty');

  claude.handle(() => httpError(400, { message: 'Your credit balance is too low.' }));
  merge(repo, 'Export invoices', { 'src/export.ts': 'x\n' });
  await server.deliver(closed(1));
  await page.getByText('Ingests are paused').waitFor();
  claude.handle(mapper(() => ({ page: 'features/cpp-sdk', title: 'C++ SDK' })));
  await server.api('jobs/1/retry', '');
  await page.locator('main').getByRole('link', { name: 'C++ SDK' }).waitFor();
  await page.locator('aside').getByRole('link', { name: 'C++ SDK' }).waitFor();

  await page.getByRole('link', { name: 'Jobs' }).click();
  expect(await page.getByRole('link', { name: 'Export invoices' }).getAttribute('href')).toMatch(/shop\/pull\/1$/);
  await page.getByRole('button', { name: 'Read again' }).click();
  await page.getByText('updated').waitFor();
  await shoot('jobs');
  await page.getByRole('button', { name: 'Dismiss' }).click();
  await page.getByText('No jobs yet').waitFor();
  expect(errors).toEqual([]);
});

inBrowser('a question outlives a reload, can be cancelled, and is listed', async ({ world, claude }) => {
  world.write(PAGES, storeOf(world));
  const { page, errors, heading } = await openPage((await serve(world)).link.replace('index', 'ask'));
  let release: () => void;
  const released = new Promise((resolve) => (release = resolve));
  claude.handle(() => released.then(() => answer({ citations: [], answer: 'Nobody knows.', basis: 'not-in-wiki' })));
  await heading('Ask');
  await page.keyboard.type('Who');
  await page.reload();
  await heading('Ask');
  await page.keyboard.press('End');
  await page.keyboard.type(' pays?\n');
  await page.getByRole('button', { name: 'Cancel' }).click();
  await page.getByText('was cancelled').waitFor();
  await page.getByRole('button', { name: 'Ask' }).click();
  await page.getByText('Looking in the wiki').waitFor();

  await page.reload();
  await page.getByRole('link', { name: 'Ask', exact: true }).click();
  await page.getByRole('link', { name: 'Who pays?' }).click();
  release();
  await page.getByText('Nobody knows.').waitFor();
  expect(errors).toEqual([]);
});

inBrowser('500 features are searched forgivingly, on a phone with large text', async ({ world }) => {
  const far = `[down](#the-end) <a@example.com> https://example.com/x cart.py\n\n\`\`\`\n<!-- kept -->\n\`\`\`\n\n${'Text.\n\n'.repeat(80)}### The end`;
  const pages = Array.from({ length: 500 }, (_, n) => [
    `features/f${n}.md`,
    featurePage(`Feature ${n}`, n < 57 ? 'At checkout, subscriptions renew.' : far),
  ]);
  world.write(Object.fromEntries(pages), storeOf(world));
  const { url, link } = await serve(world);
  const { page, errors, heading, shoot } = await openPage(link);
  await heading('Features');
  await page.setViewportSize({ width: 375, height: 760 });
  await page.evaluate(() => document.documentElement.style.setProperty('font-size', '200%'));

  for (const typed of ['chekout', 'subscr']) {
    await page.goto(`${url}/#/search?q=${typed}`);
    await page.getByText(`57 pages match “${typed}”. "${typed}" was read as`).waitFor();
  }
  await shoot('large-text');
  await page.getByRole('link', { name: 'Show all 57' }).click();
  await page.locator('.rows li').nth(56).waitFor();
  for (const [view, title] of Object.entries({
    index: 'Features',
    ask: 'Ask',
    jobs: 'Jobs',
    'features/f99': 'Feature 99',
  })) {
    await page.goto(`${url}/#/${view}`);
    await heading(title);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), view).toBe(375);
  }
  expect(await page.locator('article [href]').allTextContents()).toEqual([
    'down',
    'a@example.com',
    'https://example.com/x',
  ]);
  expect(await page.locator('article pre').innerText()).toContain('<!-- kept -->');
  await page.getByRole('link', { name: 'down' }).click();
  await page.waitForFunction(() => scrollY > 1000);
  expect(errors).toEqual([]);
});
