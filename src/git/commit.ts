import type { Git } from './git.ts';

export interface NewCommit {
  /** Undefined for a first commit. */
  parent: string | undefined;
  message: string;
  /** A file without content is deleted. */
  files: { path: string; content: string | undefined }[];
}

const IDENTITY = 'planwerk-agent <planwerk-agent@users.noreply.github.com>';
const UNSAVED_REF = 'refs/planwerk-agent/unsaved';

/** Writes a commit under the tool's own identity, with no work tree and no ref. The caller checks the paths. */
export function commitFiles(git: Git, { parent, message, files }: NewCommit): Promise<string> {
  const commands = [
    `commit ${UNSAVED_REF}`,
    'mark :1',
    `committer ${IDENTITY} now`,
    data(`${message.trimEnd()}\n`),
    ...(parent ? [`from ${parent}`] : []),
    ...files.map(({ path, content }) =>
      content === undefined ? `D ${quoted(path)}` : `M 100644 inline ${quoted(path)}\n${data(content)}`,
    ),
    '',
    'get-mark :1',
    `reset ${UNSAVED_REF}`,
  ];
  return git
    .with({ config: { 'core.ignoreCase': 'false' } })
    .text(['fast-import', '--quiet', '--date-format=now'], { input: `${commands.join('\n')}\n` });
}

function data(text: string): string {
  return `data ${Buffer.byteLength(text)}\n${text}`;
}

function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
