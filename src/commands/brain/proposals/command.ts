import { defineCommand } from '../../../settings/command.ts';
import { optional, text, toggle } from '../../../settings/setting.ts';

const repo = { flag: '--repo <repo>', help: 'only those from or for this owner/repo', kind: optional(text) };
const load = (): Promise<typeof import('./run.ts')> => import('./run.ts');

const list = defineCommand({
  usage: 'list',
  summary: 'list the kept proposals, newest first',
  flags: { repo, json: toggle('--json', 'print them whole, as JSON') },
  run: async ({ services, flags }) => (await load()).listProposals(services, flags),
});

const show = defineCommand({
  usage: 'show [ids...]',
  summary: 'print proposed pages',
  flags: { repo, all: toggle('--all', 'show every proposal') },
  run: async ({ services, args, flags }) => (await load()).showProposals(services, args, flags),
});

const push = defineCommand({
  usage: 'push [ids...]',
  summary: 'push proposals to their wiki, after confirmation',
  flags: {
    repo,
    all: toggle('--all', 'push every proposal that is not from a review'),
    yes: toggle('--yes', 'push without asking'),
  },
  run: async ({ services, args, flags }) => (await load()).pushKeptProposals(services, args, flags),
});

const drop = defineCommand({
  usage: 'drop [ids...]',
  summary: 'forget proposals',
  flags: { repo, all: toggle('--all', 'drop every proposal') },
  run: async ({ services, args, flags }) => (await load()).dropKeptProposals(services, args, flags),
});

export const brainProposals = defineCommand({
  usage: 'proposals',
  summary: 'accept or drop the wiki pages that earlier runs proposed',
  examples: [
    'planwerk-agent brain proposals list',
    'planwerk-agent brain proposals show 3fa9',
    'planwerk-agent brain proposals push --all --repo owner/repo',
  ].join('\n'),
  subcommands: [list, show, push, drop],
});
