// Renders docs/cli.md from the tables that the parser is built from.

import { COMMANDS } from '../../src/cli/commands.ts';
import { paragraphs, table } from '../../src/report/markdown-text.ts';
import { listedCommands, settingsOf } from '../../src/settings/command.ts';
import { configKey } from '../../src/settings/resolve.ts';

const code = (text) => (text ? `\`${text}\`` : '');
const escaped = (text) => text.replace(/`[^`]*`|[<*|[]/g, (match) => (match.length > 1 ? match : `\\${match}`));
const sentence = (text) => `${text[0].toUpperCase()}${escaped(text.slice(1))}.`;

const commands = listedCommands(COMMANDS);
const flagsOf = ({ spec }) => (spec.run ? settingsOf(spec).filter(({ hidden }) => !hidden) : []);
const nameOf = ({ flag }) => code(/--[\w-]+/.exec(flag)[0]);
const identity = ({ flag, help }) => `${flag} ${help}`;

/** The flags that stand once, by their group in `--help`. */
function sharedGroups() {
  const all = commands.flatMap(flagsOf);
  const groups = new Map();
  for (const setting of new Map(all.map((each) => [identity(each), each])).values()) {
    if (all.filter((other) => identity(other) === identity(setting)).length < 2) continue;
    if (setting.group) groups.set(setting.group, [...(groups.get(setting.group) ?? []), setting]);
  }
  return groups;
}

function flagTable(settings, command) {
  const rows = settings.map((setting) => [
    code(setting.flag),
    escaped(setting.help),
    code(setting.default),
    [...(command ? [configKey(setting, command)] : (setting.config ?? [])), setting.env]
      .filter(Boolean)
      .map(code)
      .join(', '),
  ]);
  return rows.length > 0 && table(['Flag', 'Meaning', 'Default', 'Key, variable'], rows);
}

function section(command, groups) {
  const { path, spec } = command;
  const names = path.split(' ');
  const usage = ['planwerk-agent', ...names.slice(0, -1), spec.usage].join(' ');
  const own = new Map(flagsOf(command).map((setting) => [identity(setting), setting]));
  const shared = [...groups].flatMap(([group, settings]) => {
    const lacked = settings.filter((setting) => !own.has(identity(setting)));
    const taken = settings.filter((setting) => own.delete(identity(setting)));
    if (group === 'Log' || taken.length === 0) return [];
    const link = `[${group.toLowerCase()} flags](#${group.toLowerCase()}-flags)`;
    if (lacked.length === 0) return [`the ${link}`];
    if (lacked.length < taken.length) return [`the ${link} but ${lacked.map(nameOf).join(', ')}`];
    return [`${taken.map(nameOf).join(', ')} of the ${link}`];
  });
  return paragraphs(
    `${'#'.repeat(names.length + 1)} ${path}`,
    spec.run ? `${code(usage)}: ${escaped(spec.summary)}.` : sentence(spec.summary),
    flagTable([...own.values()], spec.configSection ?? names[0]),
    shared.length > 0 && `Also ${shared.join('; ')}.`,
    spec.examples && `\`\`\`sh\n${spec.examples}\n\`\`\``,
  );
}

export function renderReference() {
  const groups = sharedGroups();
  const contents = commands
    .filter(({ path }) => !path.includes(' '))
    .map(({ path, spec }) => [`[${path}](#${path})`, escaped(spec.summary)]);
  return `${paragraphs(
    '# Command line',
    "<!-- Written by `npm run docs`. Change the help texts in the command's command.ts instead. -->",
    'With no command, `planwerk-agent` reviews. [Configuration](configuration.md) says how flags, config keys and variables combine.',
    table(['Command', 'Purpose'], contents),
    ...commands.map((command) => section(command, groups)),
    '## Shared flags',
    'Every command accepts the model and log flags, before or after its name, so a script can pass one set to all.',
    ...[...groups].flatMap(([group, settings]) => [`### ${group} flags`, flagTable(settings)]),
  )}\n`;
}
