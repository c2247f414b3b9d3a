// The package registries that the user's own tools use, and how a command in the sandbox is pointed at them.
import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { Logins } from './logins.ts';
import { mavenSetup } from './maven.ts';

/** The managers' own configuration files are out of reach, so they get variables, and files with no secret in them. */
interface Setup {
  urls: string[];
  env?: Record<string, string>;
  /** By their path in the home. */
  files?: Record<string, string>;
}

export interface Registries extends Required<Omit<Setup, 'urls'>> {
  hosts: string[];
  logins: Logins;
}

interface Machine {
  env: NodeJS.ProcessEnv;
  logins: Logins;
  has(program: string): Promise<boolean>;
  /** Undefined when the program is not there. */
  ask(program: string, ...args: string[]): Promise<string | undefined>;
  /** Empty when there is no such file. A relative path is in the home. */
  read(path: string): Promise<string>;
}

/** Where a public registry keeps its files, or is known by another name. */
const COMPANIONS: Record<string, string[]> = {
  'registry.npmjs.org': ['registry.yarnpkg.com'],
  'pypi.org': ['files.pythonhosted.org'],
  'proxy.golang.org': ['sum.golang.org'],
  'index.crates.io': ['static.crates.io'],
  'rubygems.org': ['index.rubygems.org'],
  'repo.maven.apache.org': ['repo1.maven.org'],
  'plugins.gradle.org': ['plugins-artifacts.gradle.org'],
};
const STAY_OFFLINE = { npm_config_update_notifier: 'false', GOTOOLCHAIN: 'local', RUSTUP_AUTO_INSTALL: '0' };
/** Bundler's logins name only a host, which may serve more than gems. */
const GEM_ROUTE = /\/(versions|names|info\/[^/]+|api\/v1\/dependencies|\w*specs\.4\.8\.gz|[^/]+\.gem(spec\.rz)?)$/;
const NONE: Setup = { urls: [] };

export function noRegistries(): Registries {
  return { hosts: [], env: {}, files: {}, logins: new Logins() };
}

/** `cwd` is an empty directory, so that no repository has a say. */
export async function findRegistries(env: NodeJS.ProcessEnv, cwd: string, signal: AbortSignal): Promise<Registries> {
  const options = { cwd, env: { ...env, ...STAY_OFFLINE }, signal, timeout: 20_000 };
  const found = noRegistries();
  const machine: Machine = {
    env,
    logins: found.logins,
    has: async (program) => (await which(program, { path: env.PATH, nothrow: true })) !== null,
    ask: (program, ...args) =>
      promisify(execFile)(program, args, options).then(
        ({ stdout }) => stdout.trim(),
        () => undefined,
      ),
    read: (path) => readFile(resolve(env.HOME || homedir(), path), 'utf8').catch(() => ''),
  };
  const setups: Setup[] = await Promise.all([npm, pip, go, cargo, rubyGems, mavenSetup].map((setup) => setup(machine)));
  const urls = setups.flatMap((setup) => setup.urls);
  for (const setup of setups) {
    Object.assign(found.env, setup.env);
    Object.assign(found.files, setup.files);
  }
  takeNetrc(await machine.read(env.NETRC ?? '.netrc'), urls, found.logins);
  found.logins.extendTo(urls);
  const netrc = found.logins.netrc();
  if (netrc) found.files['.netrc'] = netrc;
  return { ...found, hosts: [...new Set(urls.flatMap(hostsOf))] };
}

async function npm({ ask, read, env, logins }: Machine): Promise<Setup> {
  // `npm config get` refuses a URL that holds a password, and neither shows a token.
  const answer = (await ask('npm', 'config', 'list', '--long')) ?? '';
  const registries = [...answer.matchAll(/^((?:@[\w.~-]+:)?registry) = "(.*)"/gm)].flatMap(([, key, written = '']) =>
    logins.take([written]).map((url) => ({ key, url })),
  );
  const main = registries.find(({ key }) => key === 'registry')?.url;
  if (!main) return NONE;
  const text = await read(/^userconfig = "(.*)"/m.exec(answer)?.[1] ?? '.npmrc');
  const settings = [...text.matchAll(/^\s*(\/\/\S+?):(\w+)\s*=\s*"?(.*?)"?\s*$/gm)];
  const lines = registries.flatMap(({ key, url }) => {
    const place = `${url.replace(/^https?:/, '').replace(/\/$/, '')}/`;
    const setting = (name: string): string | undefined =>
      settings
        .findLast(([, prefix = '', found]) => found === name && place.startsWith(prefix.replace(/\/?$/, '/')))?.[3]
        ?.replace(/\$\{(\w+)\??\}/g, (_, variable: string) => env[variable] ?? '');
    const [token, pair, password] = ['_authToken', '_auth', '_password'].map(setting);
    if (pair) logins.basic(url, Buffer.from(pair, 'base64').toString());
    if (password) logins.basic(url, `${setting('username')}:${Buffer.from(password, 'base64')}`);
    const standIn = logins.standInFor(url);
    const login = token ? `_authToken=${logins.bearer(url, token)}` : standIn && `_auth=${btoa(standIn.join(':'))}`;
    return [...(key === 'registry' ? [] : [`${key}=${url}`]), ...(login ? [`//${new URL(url).host}/:${login}`] : [])];
  });
  return {
    urls: registries.map(({ url }) => url),
    env: { npm_config_registry: main, YARN_NPM_REGISTRY_SERVER: main, COREPACK_NPM_REGISTRY: main.replace(/\/$/, '') },
    files: lines.length > 0 ? { '.npmrc': lines.join('\n') } : {},
  };
}

async function pip({ ask, logins }: Machine): Promise<Setup> {
  const answer = await ask('pip3', 'config', 'list');
  if (answer === undefined) return NONE;
  const setting = (key: string): string | undefined =>
    [':env:', 'install', 'global'].flatMap(
      (section) => new RegExp(`^${section}\\.${key}='(.*)'`, 'm').exec(answer)?.[1] ?? [],
    )[0];
  const written = [
    setting('index-url') ?? 'https://pypi.org/simple',
    ...(setting('extra-index-url')?.split(/\s|\\n/) ?? []),
  ];
  const [url, ...extra] = logins.take(written);
  if (!url) return NONE;
  const env = {
    PIP_INDEX_URL: url,
    UV_INDEX_URL: url,
    ...(extra.length > 0 && { PIP_EXTRA_INDEX_URL: extra.join(' ') }),
  };
  return { urls: [url, ...extra], env };
}

async function go({ ask, logins }: Machine): Promise<Setup> {
  const urls = logins.take((await ask('go', 'env', 'GOPROXY'))?.split(/[,|]/) ?? []);
  return urls.length > 0 ? { urls, env: { GOPROXY: urls.join(',') } } : NONE;
}

/** Stable Cargo cannot be asked for its configuration. */
async function cargo({ has }: Machine): Promise<Setup> {
  return (await has('cargo')) ? { urls: ['https://index.crates.io'] } : NONE;
}

/** Bundler names a source's login after its host, in its config file or a variable. */
async function rubyGems({ ask, read, env, logins }: Machine): Promise<Setup> {
  const sources = await ask('gem', 'sources', '--list');
  if (sources === undefined) return NONE;
  const configured = [...(await read('.bundle/config')).matchAll(/^(BUNDLE_\S+): ["']?(.*?)["']?\s*$/gm)];
  const settings = { ...Object.fromEntries(configured.map(([, name, value]) => [name, value])), ...env };
  const gemSources = logins.take(sources.split('\n'));
  const urls = [...gemSources];
  const variables: Record<string, string> = {};
  for (const [name, value = ''] of Object.entries<string | undefined>(settings)) {
    const key = /^BUNDLE_(\w+__\w+)$/.exec(name)?.[1] ?? '';
    if (!key || /^(BUILD|GEM|LOCAL|MIRROR|GITHUB|GITLAB|BITBUCKET)__/.test(key) || !value) continue;
    const url = `https://${key.toLowerCase().replaceAll('___', '-').replaceAll('__', '.')}`;
    logins.basic(url, value.includes(':') ? value : `${value}:`, GEM_ROUTE);
    urls.push(url);
  }
  const withStandIn = (url: string): string =>
    url.replace('://', `://${logins.standInFor(url)?.join(':').concat('@') ?? ''}`);
  for (const url of urls) {
    const name = new URL(url).hostname.toUpperCase().replaceAll('-', '___').replaceAll('.', '__');
    const standIn = logins.standInFor(url);
    if (standIn) variables[`BUNDLE_${name}`] = standIn.join(':');
  }
  const gemrc = `:sources: ${JSON.stringify(gemSources.map(withStandIn))}`;
  return { urls, env: variables, files: { '.gemrc': gemrc } };
}

/** Only for the registries: the file's other machines stay unknown. */
function takeNetrc(text: string, urls: string[], logins: Logins): void {
  for (const entry of text.split(/(?=\b(?:machine|default)\s)/)) {
    const field = (name: string): string | undefined => new RegExp(`\\b${name}\\s+(\\S+)`).exec(entry)?.[1];
    for (const url of urls.filter((each) => new URL(each).hostname === field('machine') && !logins.standInFor(each)))
      logins.basic(url, `${field('login') ?? ''}:${field('password') ?? ''}`);
  }
}

/** With the port, so that a registry on this machine does not open its other services. */
function hostsOf(url: string): string[] {
  const { hostname, port, protocol } = new URL(url);
  return [`${hostname}:${port || (protocol === 'http:' ? 80 : 443)}`, ...(COMPANIONS[hostname] ?? [])];
}
