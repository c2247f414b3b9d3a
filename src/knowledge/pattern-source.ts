import { unescape as unescapeUrl } from 'node:querystring';
import { UserError } from '../core/errors.ts';
import { repoFromName, repoName } from '../core/references.ts';

/** One `--patterns` value. */
export type PatternSource =
  | { kind: 'path'; path: string }
  | { kind: 'github'; repo: string; folder: string; ref: string | undefined }
  | { kind: 'git'; url: string; credentials: string | undefined; folder: string; ref: string | undefined };

/** `env` is given only for a source from the command line: a config file must not send secrets to a host it names. */
export function parsePatternSource(written: string, env: NodeJS.ProcessEnv | undefined): PatternSource {
  if (written.startsWith('github:')) return githubSource(expand(written, env), written);
  if (/^git\+https?:\/\//.test(written)) return gitSource(expand(written, env), written);
  if (/^[a-z+]+:\/\//.test(written)) {
    throw new UserError('A pattern source that is a URL is written git+https://host/repo.git[#ref[:folder]].');
  }
  return { kind: 'path', path: written };
}

function expand(written: string, env: NodeJS.ProcessEnv | undefined): string {
  return written.replace(/\$\{(\w+)\}/g, (variable, name: string) => {
    if (!env)
      throw new UserError(`${variable} is expanded only on the command line. Pass that source with --patterns.`);
    const value = env[name];
    if (!value) throw new UserError(`--patterns uses ${variable}, which is not set.`);
    return value;
  });
}

function githubSource(text: string, written: string): PatternSource {
  const [, name = '', folder = '', ref] = /^github:([^/@]+\/[^/@]+)(?:\/([^@]*))?(?:@(.+))?$/.exec(text) ?? [];
  const repo = repoFromName(name);
  if (!repo) throw new UserError(`"${written}" is not a pattern source. Write github:owner/repo[/folder][@ref].`);
  return { kind: 'github', repo: repoName(repo), folder: cleanFolder(folder), ref };
}

function gitSource(text: string, written: string): PatternSource {
  const [, address = '', ref, folder = ''] = /^git\+([^#]+)(?:#([^:]*)(?::(.*))?)?$/.exec(text) ?? [];
  const url = URL.parse(address);
  if (!url)
    throw new UserError(`"${written}" is not a pattern source. Write git+https://host/repo.git[#ref[:folder]].`);
  const userinfo = `${url.username}:${url.password}`;
  const credentials = userinfo === ':' ? undefined : unescapeUrl(userinfo);
  return {
    kind: 'git',
    url: url.origin + url.pathname,
    credentials,
    folder: cleanFolder(folder),
    ref: ref || undefined,
  };
}

function cleanFolder(folder: string): string {
  const parts = folder.split('/').filter((part) => part !== '' && part !== '.');
  if (parts.includes('..')) throw new UserError(`The pattern folder "${folder}" leaves its repository.`);
  return parts.join('/');
}
