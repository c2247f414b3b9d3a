import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, parse } from 'node:path';
import { pathInside } from '../../system/paths.ts';

/** What a command sees of the user's machine. */
export interface Surroundings {
  hidden: string[];
  /** Exceptions within `hidden`. */
  readable: string[];
  env: Record<string, string>;
}

const PRIVATE_VARIABLES =
  /^(TMPDIR|RUNNER_TEMP|GITHUB_WORKSPACE|GH_CONFIG_DIR|CLAUDE_CONFIG_DIR|GNUPGHOME|XDG_(CONFIG|CACHE|DATA|STATE)_HOME|XDG_RUNTIME_DIR|NETRC|KUBECONFIG|DOCKER_CONFIG|NPM_CONFIG_USERCONFIG|GIT_CONFIG_GLOBAL|AWS_(SHARED_CREDENTIALS|WEB_IDENTITY_TOKEN)_FILE|GOOGLE_APPLICATION_CREDENTIALS)$/i;
const PRIVATE_FOLDERS = ['/home', '/root', '/Users', '/run/secrets', '/run/user'];
/** On Linux, all else at the top is hidden. */
const SYSTEM_FOLDERS = /^(usr|s?bin|libx?\d*|opt|nix|gnu|snap|proc|sys|dev)$/;
/** What programs need of /etc. */
const SYSTEM_SETTINGS =
  /^(alternatives|ca-certificates|crypto-policies|fonts|group|hosts|java.*|ld\.so\..+|ld-musl.+|locale.*|localtime|mime\.types|mono|nsswitch\.conf|passwd|perl|php|protocols|python[\d.]*|R|resolv\.conf|services|shells|terminfo|timezone|.+[-_](release|version))$/;
const WITHIN_SETTINGS = [
  'ssl/certs',
  'ssl/cert.pem',
  'ssl/openssl.cnf',
  'pki/ca-trust',
  'pki/tls/certs',
  'maven/m2.conf',
  'maven/logging',
];
const BESIDE_PROGRAMS = ['lib', 'lib64', 'libexec', 'include'];
const PLAIN_VARIABLES = /^(LANG|LC_\w+|TZ)$/;
/** Each names a path that a toolchain needs. */
const PATH_VARIABLES =
  /^(JAVA_HOME|GOROOT|DOTNET_ROOT|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE)$/;
/** Version managers look under HOME unless their variable says otherwise. */
const VERSION_MANAGERS = {
  RUSTUP_HOME: '.rustup',
  PYENV_ROOT: '.pyenv',
  RBENV_ROOT: '.rbenv',
  VOLTA_HOME: '.volta',
  ASDF_DATA_DIR: '.asdf',
  MISE_DATA_DIR: '.local/share/mise',
  UV_PYTHON_INSTALL_DIR: '.local/share/uv/python',
};
const TOOLCHAINS = ['.nvm/versions', '.local/share/fnm', '.sdkman/candidates', '.tool-versions', 'sdk'];
const SHARED_TOOLCHAINS = ['/home/linuxbrew/.linuxbrew'];

/** `secluded` are this tool's own directories and the user's checkout, which not even PATH opens. */
export function surroundings(userEnv: NodeJS.ProcessEnv, secluded: string[]): Surroundings {
  const home = userEnv.HOME || homedir();
  const named = (names: RegExp): [string, string][] =>
    Object.entries(userEnv).flatMap(([name, value]) => (value && names.test(name) ? [[name, value]] : []));
  const closed = existing(secluded);
  const isLinux = process.platform === 'linux';
  const hidden = existing([
    ...(isLinux ? namesIn('/', (name) => !SYSTEM_FOLDERS.test(name)) : []),
    home,
    tmpdir(),
    ...PRIVATE_FOLDERS,
    ...closed,
    ...named(PRIVATE_VARIABLES).map(([, path]) => path),
  ]);
  const isOpen = (path: string): boolean => !closed.some((folder) => contains(folder, path));
  const searchPath = existing((userEnv.PATH ?? '').split(delimiter)).filter(isOpen);
  const managers = Object.entries(VERSION_MANAGERS)
    .map(([name, folder]): [string, string] => [name, userEnv[name] || join(home, folder)])
    .filter(([, path]) => existsSync(path));
  const located = [...managers, ...named(PATH_VARIABLES)];
  const toolchains = existing([
    ...searchPath.flatMap((folder) => [folder, ...BESIDE_PROGRAMS.map((name) => join(dirname(folder), name))]),
    ...located.map(([, path]) => path),
    ...TOOLCHAINS.map((folder) => join(home, folder)),
    ...SHARED_TOOLCHAINS,
  ]);
  const settings = isLinux
    ? [...namesIn('/etc', (name) => SYSTEM_SETTINGS.test(name)), ...WITHIN_SETTINGS.map((name) => join('/etc', name))]
    : [];
  return {
    hidden,
    readable: [...settings.filter((path) => existsSync(path)), ...toolchains].filter(
      (path) =>
        isOpen(path) &&
        hidden.some((folder) => contains(folder, path)) &&
        !hidden.some((folder) => contains(path, folder)),
    ),
    env: { ...Object.fromEntries([...named(PLAIN_VARIABLES), ...located]), PATH: searchPath.join(delimiter) },
  };
}

function namesIn(folder: string, wanted: (name: string) => boolean): string[] {
  return readdirSync(folder).flatMap((name) => (wanted(name) ? join(folder, name) : []));
}

function contains(folder: string, path: string): boolean {
  return pathInside(folder, path) !== undefined;
}

function existing(paths: string[]): string[] {
  const real = paths.filter((path) => isAbsolute(path) && existsSync(path)).map((path) => realpathSync(path));
  return [...new Set(real)].filter((path) => path !== parse(path).root);
}
