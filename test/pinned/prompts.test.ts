// What each stage of each command is told, as it reaches the model. `npm run prompts` updates the files.
import { expect } from 'vitest';
import { blocksOf, type ModelRequest } from '../support/claude/request.ts';
import { test } from '../support/world.ts';
import { fold } from './filler.ts';
import { setUp } from './scenario.ts';
import { SCENARIOS } from './scenarios.ts';
import { createShop, OWN_PATTERNS, openIssue, openPull } from './shop.ts';

type Part = [heading: string, text: string];

const textsOf = ({ content }): string[] => blocksOf(content).flatMap(({ text }) => text ?? []);

function partsOf({ body, system, toolNames, outputSchema }: ModelRequest): Part[] {
  const tools = (body.tools ?? []).map(
    ({ name, description, input_schema }) => `${name}: ${description}\n  ${JSON.stringify(input_schema)}`,
  );
  return [
    ['system', system],
    ...textsOf(body.messages[0]).map((text, index): Part => [`first message, block ${index + 1}`, text]),
    [`tools: ${toolNames.join(', ') || 'none'}`, tools.join('\n')],
    ['answer schema', JSON.stringify(outputSchema, null, 1)],
  ];
}

/** A stage's sessions, and then what was said to them later. A text that came before is only referred to. */
function render(requests: ModelRequest[], stages: string[]): string {
  const seen = new Map<string, string>();
  const section = (owner: string, [heading, text]: Part): string => {
    const earlier = seen.get(text);
    if (!earlier) seen.set(text, `${owner}, ${heading.split(':')[0]}`);
    return earlier && text ? `──── ${heading} (as in ${earlier})\n` : `──── ${heading}\n${text}\n\n`;
  };
  return stages
    .flatMap((stage) => {
      const own = requests.filter((request) => request.stage === stage);
      // Sessions of one stage may run at once, so their order says nothing.
      const sessions = own
        .filter(({ turn }) => turn === 1)
        .sort((a, b) => (a.firstUserText < b.firstUserText ? -1 : 1));
      const later = own.filter(({ turn, lastUserText }) => turn > 1 && lastUserText);
      return [
        ...sessions.map((request, index) => {
          const name = sessions.length > 1 ? `${stage} ${index + 1}` : stage;
          return `════════ ${name}\n\n${partsOf(request)
            .map((part) => section(name, part))
            .join('')}\n`;
        }),
        ...later.map(({ lastUserText }) => section(stage, [`later message to ${stage}`, lastUserText])),
      ];
    })
    .join('');
}

function matchFile(world, name: string, text: string): Promise<void> {
  const steady = fold(text).replaceAll(world.github.url, 'https://github.example').replaceAll(world.root, '/world');
  return expect(`${steady.trimEnd()}\n`).toMatchFileSnapshot(`prompts/${name}.txt`);
}

// These store something of their own, but say nothing to the model that another scenario does not.
const NOTHING_NEW = [
  'mirror',
  'learn',
  'review-posted',
  'elaborate-long-issue',
  'implement-interrupted',
  'implement-without-comments',
  'feature-wiki-queue',
];

test.for(Object.keys(SCENARIOS).filter((name) => !NOTHING_NEW.includes(name)))(
  '%s',
  async (name, { world, claude }) => {
    const { run, stages } = setUp(SCENARIOS[name], world);

    await run();

    expect(new Set(claude.requests.map(({ stage }) => stage))).toEqual(new Set(stages));
    await matchFile(world, name, render(claude.requests, stages));
  },
);

test('the prompts that are printed for another agent', async ({ world }) => {
  const printed: string[] = [];
  const { run } = setUp((_, { cli }) => {
    const repo = createShop(world);
    const [pull, issue] = [openPull(repo), openIssue(repo)];
    pull.startThread({ path: 'src/orders.ts', line: 4, body: 'Bind it.' });
    const bare = `--print-bare-prompt ${OWN_PATTERNS}`;
    const lines = [
      ...['implement', 'fix'].map((mode) => `prompt ${issue.ref} --mode ${mode}`),
      `implement ${issue.ref} ${bare}`,
      ...['fix', 'fix --no-fixup', 'address --all', 'rebase'].map((command) => `${command} ${pull.ref} ${bare}`),
    ];
    return {
      async run() {
        for (const line of lines) printed.push(`════════ ${line}\n\n${await cli(line)}`);
      },
    };
  }, world);

  await run();

  await matchFile(world, 'printed', printed.join('\n'));
});
