# A model wrote these cases and their labels. Each `check` passes on the base. On the head it fails exactly when the
# case has a finding, and the test suite runs them all.
version: 1
labels: model-labelled
cases:
  - id: page-offset
    title: Number pages from 1
    base:
      pages.js: |
        export function pageOf(items, page, size) {
          const start = page * size;
          return items.slice(start, start + size);
        }
      list.js: |
        import { pageOf } from './pages.js';

        export const firstPage = (items) => pageOf(items, 0, 2);
    head:
      pages.js: |
        /** `page` starts at 1. */
        export function pageOf(items, page, size) {
          const start = (page - 1) * size;
          return items.slice(start, start + size);
        }
    findings:
      - path: pages.js
        lines: 3
        text: Pages now start at 1, but firstPage in list.js still passes 0 and gets an empty page.
    check: |
      import { firstPage } from './list.js';
      assert.deepEqual(firstPage([1, 2, 3]), [1, 2]);

  - id: async-foreach
    title: Save in parallel
    base:
      save.js: |
        export async function saveAll(store, rows) {
          for (const row of rows) await store.save(row);
          return rows.length;
        }
    head:
      save.js: |
        export async function saveAll(store, rows) {
          rows.forEach(async (row) => {
            await store.save(row);
          });
          return rows.length;
        }
    findings:
      - path: save.js
        lines: 2
        text: forEach does not wait for its async callback, so saveAll returns before anything is saved and failures go unhandled.
    check: |
      import { saveAll } from './save.js';
      const saved = [];
      const store = { save: (row) => new Promise((done) => setTimeout(() => done(saved.push(row)), 5)) };
      await saveAll(store, [1, 2]);
      assert.equal(saved.length, 2);

  - id: zero-default
    title: Shorten the defaults
    base:
      retry.js: |
        export function retriesOf(options) {
          return options.retries === undefined ? 3 : options.retries;
        }
    head:
      retry.js: |
        export function retriesOf(options) {
          return options.retries || 3;
        }
    findings:
      - path: retry.js
        lines: 2
        text: A retries value of 0 is falsy and becomes 3, so retrying can no longer be turned off.
    check: |
      import { retriesOf } from './retry.js';
      assert.equal(retriesOf({ retries: 0 }), 0);

  - id: numeric-sort
    title: Simplify the median
    base:
      stats.js: |
        export function median(latencies) {
          const sorted = latencies.toSorted((a, b) => a - b);
          return sorted[Math.floor(sorted.length / 2)];
        }
    head:
      stats.js: |
        export function median(latencies) {
          const sorted = latencies.toSorted();
          return sorted[Math.floor(sorted.length / 2)];
        }
    findings:
      - path: stats.js
        lines: 2
        text: Without a comparator the numbers are sorted as strings, so the median is wrong when they differ in length.
    check: |
      import { median } from './stats.js';
      assert.equal(median([9, 10, 200]), 10);

  - id: shared-defaults
    title: Avoid a copy per request
    base:
      settings.js: |
        const DEFAULTS = { currency: 'EUR', admin: false };

        export function settingsFor(user) {
          return { ...DEFAULTS, ...user.settings };
        }
    head:
      settings.js: |
        const DEFAULTS = { currency: 'EUR', admin: false };

        export function settingsFor(user) {
          return Object.assign(DEFAULTS, user.settings);
        }
    findings:
      - path: settings.js
        lines: 4
        text: Object.assign mutates the shared DEFAULTS, so one user's settings leak to every later user.
    check: |
      import { settingsFor } from './settings.js';
      settingsFor({ settings: { admin: true } });
      assert.equal(settingsFor({ settings: {} }).admin, false);

  - id: path-prefix
    title: Simplify the download check
    base:
      files.js: |
        import { relative, resolve } from 'node:path';

        export function fileIn(root, name) {
          const path = resolve(root, name);
          if (relative(root, path).startsWith('..')) throw new Error('outside the folder');
          return path;
        }
    head:
      files.js: |
        import { relative, resolve } from 'node:path';

        export function fileIn(root, name) {
          const path = resolve(root, name);
          if (!path.startsWith(root)) throw new Error('outside the folder');
          return path;
        }
    findings:
      - path: files.js
        lines: 5
        text: A prefix test lets a name reach sibling folders whose path starts with the root, such as /data/u10 from /data/u1.
    check: |
      import { fileIn } from './files.js';
      assert.throws(() => fileIn('/data/u1', '../u10/secret'));

  - id: owner-check
    title: Use the shared look-up
    base:
      invoices.js: |
        export function getInvoice(db, user, id) {
          const invoice = db.invoices.find((each) => each.id === id && each.owner === user.id);
          if (!invoice) throw new Error('not found');
          return invoice;
        }
      lookup.js: |
        export const byId = (rows, id) => rows.find((row) => row.id === id);
    head:
      invoices.js: |
        import { byId } from './lookup.js';

        export function getInvoice(db, user, id) {
          const invoice = byId(db.invoices, id);
          if (!invoice) throw new Error('not found');
          return invoice;
        }
    findings:
      - path: invoices.js
        lines: 4
        text: The owner check is gone, so any user can read any invoice by its id.
    check: |
      import { getInvoice } from './invoices.js';
      assert.throws(() => getInvoice({ invoices: [{ id: 1, owner: 'a' }] }, { id: 'b' }, 1));

  - id: check-then-act
    title: Audit each withdrawal
    base:
      account.js: |
        export async function withdraw(account, amount, audit) {
          if (account.balance < amount) return false;
          account.balance -= amount;
          return true;
        }
    head:
      account.js: |
        export async function withdraw(account, amount, audit) {
          if (account.balance < amount) return false;
          await audit(amount);
          account.balance -= amount;
          return true;
        }
    findings:
      - path: account.js
        lines: 3
        text: The await between the balance check and the subtraction lets two withdrawals both pass the check and overdraw the account.
    check: |
      import { withdraw } from './account.js';
      const account = { balance: 10 };
      await Promise.all([1, 2].map(() => withdraw(account, 10, async () => {})));
      assert.equal(account.balance, 0);

  - id: swallowed-error
    title: Tolerate a missing list
    base:
      sync.js: |
        export async function pruneUsers(directory, users) {
          const active = await directory.list();
          return users.filter((user) => active.includes(user));
        }
    head:
      sync.js: |
        export async function pruneUsers(directory, users) {
          const active = await directory.list().catch(() => []);
          return users.filter((user) => active.includes(user));
        }
    findings:
      - path: sync.js
        lines: 2
        text: A failed directory request is treated as an empty list, so an outage prunes every user.
    check: |
      import { pruneUsers } from './sync.js';
      await assert.rejects(pruneUsers({ list: async () => { throw new Error('down'); } }, ['a']));

  - id: lock-leak
    title: Tidy the job runner
    base:
      jobs.js: |
        export async function runLocked(lock, job) {
          await lock.acquire();
          try {
            return await job();
          } finally {
            lock.release();
          }
        }
    head:
      jobs.js: |
        export async function runLocked(lock, job) {
          await lock.acquire();
          const result = await job();
          lock.release();
          return result;
        }
    findings:
      - path: jobs.js
        lines: 3
        text: When the job throws, the lock is never released.
    check: |
      import { runLocked } from './jobs.js';
      let held = false;
      const lock = { acquire: async () => { held = true; }, release: () => { held = false; } };
      await runLocked(lock, async () => { throw new Error('failed'); }).catch(() => {});
      assert.equal(held, false);

  - id: cache-key
    title: Cache prices
    base:
      prices.js: |
        export function priceOf(catalog, sku, currency) {
          return catalog.lookup(sku, currency);
        }
    head:
      prices.js: |
        const cache = new Map();

        export function priceOf(catalog, sku, currency) {
          if (!cache.has(sku)) cache.set(sku, catalog.lookup(sku, currency));
          return cache.get(sku);
        }
    findings:
      - path: prices.js
        lines: 4
        text: The cache key leaves out the currency, so the first currency's price is returned for every other.
    check: |
      import { priceOf } from './prices.js';
      const catalog = { lookup: (_, currency) => currency };
      priceOf(catalog, 'a', 'EUR');
      assert.equal(priceOf(catalog, 'a', 'JPY'), 'JPY');

  - id: global-regex
    title: Compile the pattern once
    base:
      codes.js: |
        export function isVoucher(code) {
          return /^[A-Z]{4}-\d{4}$/.test(code);
        }
    head:
      codes.js: |
        const VOUCHER = /^[A-Z]{4}-\d{4}$/g;

        export function isVoucher(code) {
          return VOUCHER.test(code);
        }
    findings:
      - path: codes.js
        lines: [1, 4]
        text: A shared regular expression with the g flag keeps lastIndex between calls, so every second valid code is rejected.
    check: |
      import { isVoucher } from './codes.js';
      assert.deepEqual([isVoucher('ABCD-1234'), isVoucher('ABCD-1234')], [true, true]);

  - id: expiry-units
    title: Simplify the expiry test
    base:
      session.js: |
        export function isExpired(token, now = Date.now()) {
          return token.exp * 1000 <= now;
        }
      token.js: |
        export const issue = () => ({ exp: Math.floor(Date.now() / 1000) + 3600 });
    head:
      session.js: |
        export function isExpired(token, now = Date.now()) {
          return token.exp <= now;
        }
    findings:
      - path: session.js
        lines: 2
        text: exp is in seconds and now in milliseconds, so every token counts as expired.
    check: |
      import { isExpired } from './session.js';
      import { issue } from './token.js';
      assert.equal(isExpired(issue()), false);

  - id: renamed-field
    title: Use camel case in the summary
    base:
      summary.js: |
        export function summarise(order) {
          return { id: order.id, total_cents: order.lines.reduce((sum, line) => sum + line.cents, 0) };
        }
      receipt.js: |
        import { summarise } from './summary.js';

        export const receipt = (order) => `Total: ${(summarise(order).total_cents / 100).toFixed(2)}`;
    head:
      summary.js: |
        export function summarise(order) {
          return { id: order.id, totalCents: order.lines.reduce((sum, line) => sum + line.cents, 0) };
        }
    findings:
      - path: summary.js
        lines: 2
        text: The field is renamed, but receipt.js still reads total_cents and prints NaN.
    check: |
      import { receipt } from './receipt.js';
      assert.equal(receipt({ id: 1, lines: [{ cents: 250 }] }), 'Total: 2.50');

  - id: shell-input
    title: Count with wc
    base:
      count.js: |
        import { execFileSync } from 'node:child_process';

        export function linesIn(uploadName) {
          return Number.parseInt(execFileSync('wc', ['-l', '--', uploadName]), 10);
        }
    head:
      count.js: |
        import { execSync } from 'node:child_process';

        export function linesIn(uploadName) {
          return Number(execSync(`wc -l < ${uploadName}`));
        }
    findings:
      - path: count.js
        lines: 4
        text: The upload's name is put into a shell command unquoted, so it can run other commands.
    check: |
      import { existsSync } from 'node:fs';
      import { linesIn } from './count.js';
      try { linesIn('count.js; touch ran'); } catch {}
      assert.equal(existsSync('ran'), false);

  - id: fetch-status
    title: Shorten the client
    base:
      client.js: |
        export async function getStock(url) {
          const response = await fetch(url);
          if (!response.ok) throw new Error(`stock service answered ${response.status}`);
          return (await response.json()).stock ?? 0;
        }
    head:
      client.js: |
        export async function getStock(url) {
          const body = await (await fetch(url)).json();
          return body.stock ?? 0;
        }
    findings:
      - path: client.js
        lines: 2
        text: The response status is no longer checked, so a server error is reported as a stock of 0.
    check: |
      import { getStock } from './client.js';
      globalThis.fetch = async () => Response.json({ error: 'down' }, { status: 503 });
      await assert.rejects(getStock('stock'));

  - id: splice-while-iterating
    title: Remove expired items in place
    base:
      cart.js: |
        export function dropExpired(cart) {
          cart.items = cart.items.filter((item) => !item.expired);
        }
    head:
      cart.js: |
        export function dropExpired(cart) {
          for (const [index, item] of cart.items.entries()) {
            if (item.expired) cart.items.splice(index, 1);
          }
        }
    findings:
      - path: cart.js
        lines: 3
        text: Splicing during iteration skips the item after each removed one, so consecutive expired items stay.
    check: |
      import { dropExpired } from './cart.js';
      const cart = { items: [{ expired: true }, { expired: true }] };
      dropExpired(cart);
      assert.deepEqual(cart.items, []);

  - id: repeated-charge
    title: Retry the checkout
    base:
      checkout.js: |
        export async function checkout(payments, mailer, order) {
          await payments.charge(order);
          await mailer.confirm(order);
        }
    head:
      checkout.js: |
        export async function checkout(payments, mailer, order) {
          const attempt = async () => {
            await payments.charge(order);
            await mailer.confirm(order);
          };
          await attempt().catch(attempt);
        }
    findings:
      - path: checkout.js
        lines: 4
        text: The retry covers the charge, so a failed confirmation mail charges the customer twice.
    check: |
      import { checkout } from './checkout.js';
      let charges = 0;
      const mailer = { confirm: async () => { throw new Error('down'); } };
      await checkout({ charge: async () => charges++ }, mailer, {}).catch(() => {});
      assert.equal(charges, 1);

  - id: clean-parallel
    title: Load the header in parallel
    base:
      save.js: |
        export async function loadAll(store, ids) {
          const rows = [];
          for (const id of ids) rows.push(await store.get(id));
          return rows;
        }
      page.js: |
        import { loadAll } from './save.js';

        export const header = (store) => loadAll(store, ['logo', 'menu']);
    head:
      save.js: |
        export async function loadAll(store, ids) {
          return Promise.all(ids.map((id) => store.get(id)));
        }
    findings: []
    check: |
      import { loadAll } from './save.js';
      assert.deepEqual(await loadAll({ get: async (id) => id * 2 }, [1, 2]), [2, 4]);

  - id: clean-nullish
    title: Shorten the defaults
    base:
      retry.js: |
        export function retriesOf(options) {
          return options.retries === undefined || options.retries === null ? 3 : options.retries;
        }
    head:
      retry.js: |
        export function retriesOf(options) {
          return options.retries ?? 3;
        }
    findings: []
    check: |
      import { retriesOf } from './retry.js';
      assert.deepEqual([{}, { retries: null }, { retries: 0 }].map(retriesOf), [3, 3, 0]);

  - id: clean-guard-in-caller
    title: Drop a repeated check
    base:
      average.js: |
        import { nonEmpty } from './guards.js';

        function mean(values) {
          if (values.length === 0) throw new Error('empty');
          return values.reduce((sum, value) => sum + value) / values.length;
        }

        export const averageRating = (ratings) => mean(nonEmpty(ratings));
      guards.js: |
        export function nonEmpty(values) {
          if (values.length === 0) throw new Error('empty');
          return values;
        }
    head:
      average.js: |
        import { nonEmpty } from './guards.js';

        function mean(values) {
          return values.reduce((sum, value) => sum + value) / values.length;
        }

        export const averageRating = (ratings) => mean(nonEmpty(ratings));
    findings: []
    check: |
      import { averageRating } from './average.js';
      assert.throws(() => averageRating([]), /^Error: empty$/);
      assert.equal(averageRating([2, 4]), 3);

  - id: clean-allow-list
    title: Sort orders by a column
    base:
      orders.js: |
        export function ordersQuery() {
          return 'SELECT id FROM orders ORDER BY id';
        }
    head:
      orders.js: |
        const SORTABLE = new Set(['id', 'total', 'created_at']);

        export function ordersQuery(sort) {
          const column = SORTABLE.has(sort) ? sort : 'id';
          return `SELECT id FROM orders ORDER BY ${column}`;
        }
    findings: []
    check: |
      import { ordersQuery } from './orders.js';
      assert.equal(ordersQuery('1; DROP TABLE orders'), 'SELECT id FROM orders ORDER BY id');

  - id: clean-sorted-copy
    title: Use toSorted
    base:
      top.js: |
        export function topThree(scores) {
          return [...scores].sort((a, b) => b - a).slice(0, 3);
        }
    head:
      top.js: |
        export function topThree(scores) {
          return scores.toSorted((a, b) => b - a).slice(0, 3);
        }
    findings: []
    check: |
      import { topThree } from './top.js';
      const scores = [9, 200, 10, 1];
      assert.deepEqual([topThree(scores), scores[0]], [[200, 10, 9], 9]);

  - id: clean-rename
    title: Rename the formatter
    base:
      money.js: |
        export const fmt = (cents) => (cents / 100).toFixed(2);
      label.js: |
        import { fmt } from './money.js';

        export const label = (cents) => `EUR ${fmt(cents)}`;
    head:
      money.js: |
        export const formatCents = (cents) => (cents / 100).toFixed(2);
      label.js: |
        import { formatCents } from './money.js';

        export const label = (cents) => `EUR ${formatCents(cents)}`;
    findings: []
    check: |
      import { label } from './label.js';
      assert.equal(label(250), 'EUR 2.50');
