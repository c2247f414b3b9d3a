import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

export interface Registries {
  hosts: string[];
  /** Points the package managers there, since their configuration files are out of reach. */
  env: Record<string, string>;
}

interface Manager {
  question: [string, ...string[]];
  /** Its registries' URLs, from the answer. */
  urls(answer: string): string[];
  variables(urls: string[]): Record<string, string>;
}

const MANAGERS: Manager[] = [
  {
    // `npm config get` refuses a URL that holds a password.
    question: ['npm', 'config', 'list', '--long'],
    urls: (answer) => /^registry = "(.*)"/m.exec(answer)?.slice(1) ?? [],
    variables: ([url = '']) => ({
      npm_config_registry: url,
      YARN_NPM_REGISTRY_SERVER: url,
      COREPACK_NPM_REGISTRY: url.replace(/\/$/, ''),
    }),
  },
  {
    question: ['pip3', 'config', 'list'],
    urls(answer: string): string[] {
      const valuesOf = (key: string): string[] =>
        [':env:', 'install', 'global'].flatMap(
          (section) => new RegExp(`^${section}\\.${key}='(.*)'`, 'm').exec(answer)?.[1] ?? [],
        );
      const extra = valuesOf('extra-index-url')[0]?.split(/\s|\\n/) ?? [];
      return [valuesOf('index-url')[0] ?? 'https://pypi.org/simple', ...extra];
    },
    variables: ([url = '', ...extra]) => ({
      PIP_INDEX_URL: url,
      UV_INDEX_URL: url,
      ...(extra.length > 0 && { PIP_EXTRA_INDEX_URL: extra.join(' ') }),
    }),
  },
  {
    question: ['go', 'env', 'GOPROXY'],
    urls: (answer) => answer.split(/[,|]/),
    variables: (urls) => ({ GOPROXY: urls.join(',') }),
  },
  // Stable Cargo cannot be asked for its configuration.
  { question: ['cargo', '--version'], urls: () => ['https://index.crates.io'], variables: () => ({}) },
];

/** Where a public registry keeps its files, or is known by another name. */
const COMPANIONS: Record<string, string[]> = {
  'registry.npmjs.org': ['registry.yarnpkg.com'],
  'pypi.org': ['files.pythonhosted.org'],
  'proxy.golang.org': ['sum.golang.org'],
  'index.crates.io': ['static.crates.io'],
};

const STAY_OFFLINE = { npm_config_update_notifier: 'false', GOTOOLCHAIN: 'local', RUSTUP_AUTO_INSTALL: '0' };

/** Asks the installed package managers. `cwd` is an empty directory, so that no repository has a say. */
export async function findRegistries(env: NodeJS.ProcessEnv, cwd: string, signal: AbortSignal): Promise<Registries> {
  const options = { cwd, env: { ...env, ...STAY_OFFLINE }, signal, timeout: 20_000 };
  const found: Registries = { hosts: [], env: {} };
  const answers = await Promise.all(
    MANAGERS.map(({ question: [program, ...args] }) =>
      promisify(execFile)(program, args, options).catch(() => undefined),
    ),
  );
  for (const [index, manager] of MANAGERS.entries()) {
    const answer = answers[index]?.stdout.trim();
    const urls = answer === undefined ? [] : manager.urls(answer).flatMap((url) => withoutCredentials(url) ?? []);
    if (urls.length === 0) continue;
    Object.assign(found.env, manager.variables(urls));
    found.hosts.push(...urls.flatMap(hostsOf));
  }
  return found;
}

/** Undefined for anything but an HTTP URL. */
export function withoutCredentials(text: string): string | undefined {
  if (!/^https?:/i.test(text) || !URL.canParse(text)) return undefined;
  const { origin, pathname } = new URL(text);
  return origin + pathname;
}

/** With the port, so that a registry on this machine does not open its other services. */
function hostsOf(url: string): string[] {
  const { hostname, port, protocol } = new URL(url);
  return [`${hostname}:${port || (protocol === 'http:' ? 80 : 443)}`, ...(COMPANIONS[hostname] ?? [])];
}
