import { spawnSync } from 'node:child_process';
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { sha256 } from '../../src/core/hash.ts';
import { replaceFile } from '../../src/system/write-file.ts';
import { BIN, test } from '../support/world.ts';
import { openShop, pattern } from './shop.ts';

/** A write that passes `bytes` is cut short there, as on a disk that fills. */
const withRoom = (world, bytes, script, options) =>
  world.spawn(['prlimit', `--fsize=${bytes}`, 'sh', '-c', `"$0" "$1" ${script}`, process.execPath, BIN], options)
    .result;

describe.skipIf(spawnSync('prlimit', ['--version']).status !== 0)('a disk that fills during a write', () => {
  test('leaves a wiki page as it was, keeps the proposal and fails', async ({ world }) => {
    const wiki = world.dir('wiki');
    const old = '# Money\n\nIn cents.\n';
    const body = `# Money\n\n${'In whole cents, never in floats.\n'.repeat(200)}`;
    world.write({ 'memory/money.md': old }, wiki);
    const proposal = {
      ...{ version: 1, id: 'aa0000000001', kept_at: '2026-01-02T03:04:05.000Z', command: 'audit', source: 'a/b' },
      ...{ wiki: { kind: 'directory', path: wiki }, path: 'memory/money.md', kind: 'update', base: sha256(old) },
      ...{ title: 'Money', body, rationale: 'Why' },
    };
    world.write({ 'proposals/aa0000000001.json': JSON.stringify(proposal) }, world.dataDir);
    const env = { PLANWERK_DATA_DIR: world.dataDir };

    const full = await withRoom(world, 1000, 'brain proposals push --all --yes', { env });

    expect(full).toMatchObject({ code: 1, stderr: expect.stringContaining('money.md could not be changed (EFBIG') });
    expect(readdirSync(join(wiki, 'memory'))).toEqual(['money.md']);
    expect(readFileSync(join(wiki, 'memory/money.md'), 'utf8')).toBe(old);
    expect((await world.run(['brain', 'proposals', 'push', '--all', '--yes'], { env })).code).toBe(0);
    expect(readFileSync(join(wiki, 'memory/money.md'), 'utf8')).toBe(body);
  });

  test('fails when the output is cut', async ({ world }) => {
    const full = await withRoom(world, 1000, 'schema review > schema.json');
    expect(full).toMatchObject({ code: 1, stderr: expect.stringContaining('Could not write the output') });

    expect((await withRoom(world, 1e7, 'schema review > schema.json')).code).toBe(0);
    expect(JSON.parse(readFileSync(join(world.cwd, 'schema.json'), 'utf8'))).toHaveProperty('properties');
  });

  test('leaves no half of a new file for the next run to skip', async ({ world, github }) => {
    const cwd = await world.checkout(openShop(github).repo);

    expect((await withRoom(world, 50, 'init', { cwd })).code).toBe(1);
    expect((await withRoom(world, 50, 'patterns new Cents', { cwd })).code).toBe(1);

    expect((await world.run(['init'], { cwd })).stdout).not.toContain('Skipped');
    expect((await world.run(['patterns', 'new', 'Cents'], { cwd })).code).toBe(0);
  });

  test('leaves a pattern that extract would overwrite', async ({ world, github }) => {
    const path = '.planwerk/review_patterns/cents.md';
    const wiki = { 'review_patterns/cents.md': pattern('Cents', 'Use cents.\n'.repeat(2000)) };
    const cwd = await world.checkout(openShop(github, { files: { [path]: pattern('Cents') }, wiki }).repo);

    const full = await withRoom(world, 10_000, 'extract acme/shop --local --all --overwrite', { cwd });

    expect(full).toMatchObject({ code: 1, stderr: expect.stringContaining('EFBIG') });
    expect(readFileSync(join(cwd, path), 'utf8')).toBe(pattern('Cents'));
  });
});

test('a replaced file keeps its mode and the link that leads to it', async ({ world }) => {
  world.write({ 'run.sh': 'old' });
  const [file, link] = [join(world.cwd, 'run.sh'), join(world.cwd, 'link')];
  chmodSync(file, 0o775);
  symlinkSync(file, link);

  await replaceFile(link, 'new');

  expect([readFileSync(file, 'utf8'), statSync(file).mode & 0o777]).toEqual(['new', 0o775]);
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
});
