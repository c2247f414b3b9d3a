// The whole of `review --base` beside OpenCodeReview, on real commits, each with a model that answers at once.
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { reviewer } from '../e2e/shop.ts';
import { git, test } from '../support/world.ts';
import { median, millisecondsOf, record, succeed } from './measure.ts';

/** OpenCodeReview's own binary, and a folder with a clone of each repository under its name. */
const { PLANWERK_BENCH_OCR: OCR, PLANWERK_BENCH_CLONES: CLONES } = process.env;
const CASES = fileURLToPath(new URL('../../../shared/data/review-cases/regressions.tsv', import.meta.url));

/** It ends each session in its first turn. */
async function instantModel() {
  const served = { url: '', sessions: 0 };
  const server = createServer(async (request, response) => {
    const { model, tools = [] } = await json(request);
    const isSession = tools.some(({ name }) => name === 'task_done');
    served.sessions += Number(isSession);
    const block = isSession
      ? { type: 'tool_use', id: 'toolu_1', name: 'task_done', input: { state: 'DONE' } }
      : { type: 'text', text: '[]' };
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = { id: 'msg_1', type: 'message', role: 'assistant', model, content: [block], usage };
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ ...message, stop_reason: isSession ? 'tool_use' : 'end_turn' }));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return Object.assign(served, { url: `http://127.0.0.1:${server.address().port}/v1/messages` });
}

test.skipIf(!OCR || !CLONES || !existsSync(CASES))('beside OpenCodeReview', async ({ world, claude }) => {
  const model = await instantModel();
  claude.handle(reviewer());
  const env = { OCR_LLM_URL: model.url, OCR_LLM_TOKEN: 'dummy', OCR_LLM_MODEL: 'dummy', OCR_USE_ANTHROPIC: 'true' };
  const totals = { ours: 0, theirs: 0 };
  for (const line of readFileSync(CASES, 'utf8').trim().split('\n').slice(1)) {
    const [repo, commit] = line.split('\t');
    const cwd = world.dir(commit);
    await git(cwd, 'clone', '--quiet', '--shared', '--no-checkout', join(CLONES, repo.split('/')[1]), '.');
    await git(cwd, 'checkout', '--quiet', commit);
    await git(cwd, 'remote', 'remove', 'origin');
    const [ours, theirs] = [[], []];
    for (let run = 0; run < 3; run++) {
      const before = model.sessions;
      const peer = () => world.spawn([OCR, 'review', '--from', 'HEAD~', '--to', 'HEAD'], { cwd, env }).result;
      theirs.push(await millisecondsOf(async () => expect(await peer()).toMatchObject({ code: 0 })));
      ours.push(await millisecondsOf(() => succeed(world, ['review', '--base', 'HEAD~', '--no-cache'], { cwd })));
      expect(model.sessions).toBeGreaterThan(before);
    }
    totals.ours += median(ours);
    totals.theirs += median(theirs);
    console.log(`${repo}: ${(median(ours) / 1000).toFixed(2)} s against ${(median(theirs) / 1000).toFixed(2)} s`);
  }
  record('review --base on 12 commits, time over OpenCodeReview', totals.ours / totals.theirs, {
    atMost: 3,
    unit: '×',
  });
});
