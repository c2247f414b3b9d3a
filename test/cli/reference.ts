// Renders docs/cli.md from the tables that the parser is built from.
import { GLOBAL_FLAGS } from '../../src/cli/flag-groups.ts';
import { configKey } from '../../src/cli/resolve.ts';
import { listedCommands } from '../../src/cli/tree.ts';
import { paragraphs, table } from '../../src/report/markdown-text.ts';

const code = (text) => (text ? `\`${text}\`` : '');
const escaped = (text) => text.replace(/`[^`]*`|[<*|[]/g, (match) => (match.length > 1 ? match : `\\${match}`));
const sentence = (text) => `${text[0].toUpperCase()}${escaped(text.slice(1))}.`;

function flagTable(flags, command) {
  const rows = Object.values(flags)
    .filter(({ hidden }) => !hidden)
    .map((setting) => [
      code(setting.flag),
      escaped(setting.help),
      code(setting.default),
      [configKey(setting, command), setting.env].filter(Boolean).map(code).join(', '),
    ]);
  return rows.length > 0 && table(['Flag', 'Meaning', 'Default', 'Key, variable'], rows);
}

function section({ path, spec }) {
  const names = path.split(' ');
  const usage = ['planwerk-agent', ...names.slice(0, -1), spec.usage].join(' ');
  return paragraphs(
    `${'#'.repeat(names.length + 1)} ${path}`,
    spec.run ? `${code(usage)}: ${escaped(spec.summary)}.` : sentence(spec.summary),
    flagTable(spec.flags ?? {}, names[0]),
    spec.examples && `\`\`\`sh\n${spec.examples}\n\`\`\``,
  );
}

export function renderReference() {
  const commands = listedCommands();
  const contents = commands
    .filter(({ path }) => !path.includes(' '))
    .map(({ path, spec }) => [`[${path}](#${path})`, escaped(spec.summary)]);
  return `${paragraphs(
    '# Command line',
    '<!-- Written by `npm run docs`. Change the help texts in src/cli instead. -->',
    'With no command, `planwerk-agent` reviews. [Configuration](configuration.md) says how flags, config keys and variables combine.',
    table(['Command', 'Purpose'], contents),
    '## Global flags',
    'Every command accepts these, before or after its name.',
    flagTable(GLOBAL_FLAGS, ''),
    ...commands.map(section),
  )}\n`;
}
