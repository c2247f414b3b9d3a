import { IDENTITY } from '../../git.ts';

type Content = string | Buffer;

/** `null` deletes the path. */
export type FileSpec =
  Content | null | { symlink: string } | { submodule: string } | { content: Content; mode: string };
export type Files = Record<string, FileSpec>;

interface Commit {
  branch: string;
  parent?: string;
  message: string;
  time: number;
  files: Files;
}

/** The input that makes `git fast-import` write one commit. */
export function importStream({ branch, parent, message, time, files }: Commit): Buffer {
  const parts = [
    `commit refs/heads/${branch}\ncommitter ${IDENTITY.name} <${IDENTITY.email}> ${time} +0000\n`,
    ...data(`${message}\n`),
    parent ? `from ${parent}\n` : '',
    ...Object.entries(files).flatMap(([path, spec]) => change(quote(path), spec)),
  ];
  return Buffer.concat(parts.map((part) => Buffer.from(part)));
}

function change(path: string, spec: FileSpec): Content[] {
  const write = (mode: string, content: Content) => [`M ${mode} inline ${path}\n`, ...data(content)];
  if (spec === null) return [`D ${path}\n`];
  if (typeof spec === 'string' || Buffer.isBuffer(spec)) return write('100644', spec);
  if ('symlink' in spec) return write('120000', spec.symlink);
  if ('submodule' in spec) return [`M 160000 ${spec.submodule} ${path}\n`];
  return write(spec.mode, spec.content);
}

function data(content: Content): Content[] {
  return [`data ${Buffer.byteLength(content)}\n`, content, '\n'];
}

function quote(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
