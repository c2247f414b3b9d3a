import { expect } from 'vitest';
import { answer, test, toolCalls } from '../support/world.ts';
import { installRealClaude, REAL_CLAUDE, SPEC, startClaude, tool } from './support.ts';

for (const engine of ['api', 'claude-code']) {
  test.skipIf(engine !== 'api' && !REAL_CLAUDE)(
    `each request of the ${engine} engine names its pass`,
    async ({ world, claude }) => {
      if (engine !== 'api') installRealClaude(world);
      const { models } = await startClaude(world, engine);
      claude.queue(toolCalls([{ name: 'look' }]), answer({ done: 'yes' }));

      await models.ask({ ...SPEC, tools: [tool('look', async () => 'Nothing.')] }, ['Go.']);

      expect(claude.requests.map(({ headers }) => headers['x-planwerk-pass'])).toEqual(['work', 'work']);
    },
  );
}

test.skipIf(!REAL_CLAUDE)("the pass is added to the user's own headers", async ({ world, claude }) => {
  installRealClaude(world);
  world.env.ANTHROPIC_CUSTOM_HEADERS = 'X-Team: shop';
  const { models } = await startClaude(world, 'claude-code');
  claude.queue(answer({ done: 'yes' }));

  await models.ask(SPEC, ['Go.']);

  expect(claude.requests[0].headers).toMatchObject({ 'x-team': 'shop', 'x-planwerk-pass': 'work' });
});
