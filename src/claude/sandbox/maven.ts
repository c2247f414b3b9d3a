// Maven and Gradle, which take neither the home nor the proxy from the environment.
import { execFile } from 'node:child_process';
import { chmod, copyFile, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import type { Logins } from './logins.ts';

interface Machine {
  env: NodeJS.ProcessEnv;
  logins: Logins;
  has(program: string): Promise<boolean>;
  read(path: string): Promise<string>;
}

const PUBLIC = ['https://repo.maven.apache.org', 'https://plugins.gradle.org', 'https://services.gradle.org'];
const PROXIES = ['http', 'https'].map((protocol) =>
  element('proxy', {
    id: protocol,
    protocol,
    port: '0',
    ...Object.fromEntries(['host', 'username', 'password'].map((name) => [name, `\${env.SANDBOX_PROXY_${name}}`])),
  }),
);

/** Runs before each command, and fills in the proxy. Maven takes no variable for a port. */
export const JAVA_PRELUDE = `export MAVEN_OPTS="-Duser.home=$HOME $MAVEN_OPTS" GRADLE_USER_HOME="$HOME/.gradle"
[[ $HTTP_PROXY =~ //([^:]*):([^@]*)@(.*):([0-9]+) ]] && export SANDBOX_PROXY_username="$(printf %b "\${BASH_REMATCH[1]//%/\\\\x}")" SANDBOX_PROXY_password="\${BASH_REMATCH[2]}" SANDBOX_PROXY_host="\${BASH_REMATCH[3]}" &&
  sed -i.old "s|<port>[0-9]*<|<port>\${BASH_REMATCH[4]}<|g" "$HOME/.m2/settings.xml"`;

/** The mirrors and repositories of the user's settings, with stand-ins for their servers' logins. */
export async function mavenSetup({
  env,
  logins,
  has,
  read,
}: Machine): Promise<{ urls: string[]; files?: Record<string, string> }> {
  if (!(await has('java'))) return { urls: [] };
  const xml = (await read('.m2/settings.xml')).replace(/<!--.*?-->/gs, '');
  const all = (tag: string, within = xml): string[] =>
    [...within.matchAll(new RegExp(`<${tag}>(.*?)</${tag}>`, 'gs'))].map(([, inner = '']) => inner.trim());
  const field = (within: string, tag: string): string =>
    unescaped(all(tag, within)[0] ?? '').replace(/\$\{env\.(\w+)\}/g, (_, name: string) => env[name] ?? '');
  const servers = new Map<string, string>();
  const urls: string[] = [];
  const copies = (tag: string): string =>
    all(tag)
      .flatMap((entry) =>
        logins.take([field(entry, 'url')]).map((url) => {
          const id = field(entry, 'id');
          const server = all('server').find((each) => field(each, 'id') === id);
          if (server) logins.basic(url, `${field(server, 'username')}:${field(server, 'password')}`);
          const [username, password = ''] = logins.standInFor(url) ?? [];
          if (username) servers.set(id, element('server', { id, username, password }));
          urls.push(url);
          return element(tag, { id, url, ...(tag === 'mirror' && { mirrorOf: field(entry, 'mirrorOf') }) });
        }),
      )
      .join('');
  const repositories = `<repositories>${copies('repository')}</repositories><pluginRepositories>${copies('pluginRepository')}</pluginRepositories>`;
  const settings = [
    `<mirrors>${copies('mirror')}</mirrors>`,
    `<profiles><profile><id>own</id>${repositories}</profile></profiles>`,
    '<activeProfiles><activeProfile>own</activeProfile></activeProfiles>',
    `<servers>${[...servers.values()].join('')}</servers>`,
    `<proxies>${PROXIES.join('')}</proxies>`,
  ];
  return { urls: [...PUBLIC, ...urls], files: { '.m2/settings.xml': `<settings>${settings.join('\n')}</settings>` } };
}

/** Java's own certificates and the proxy's, as a file in `directory`. Undefined without Java. */
export async function trustStoreWith(
  certificate: string,
  directory: string,
  env: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  const keytool = await which('keytool', { path: env.PATH, nothrow: true });
  if (!keytool) return undefined;
  const store = join(directory, 'cacerts');
  await copyFile(join(dirname(await realpath(keytool)), '../lib/security/cacerts'), store);
  await chmod(store, 0o600);
  const args = ['-importcert', '-noprompt', '-alias', 'sandbox', '-file', certificate, '-keystore', store];
  await promisify(execFile)(keytool, [...args, '-storepass', 'changeit'], { env });
  return store;
}

function element(tag: string, fields: Record<string, string>): string {
  const escaped = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return `<${tag}>${Object.entries(fields)
    .map(([name, text]) => `<${name}>${escaped(text)}</${name}>`)
    .join('')}</${tag}>`;
}

function unescaped(text: string): string {
  const entities: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
  return (
    /^<!\[CDATA\[(.*)\]\]>$/s.exec(text)?.[1] ??
    text.replace(/&(\w+);/g, (entity, name: string) => entities[name] ?? entity)
  );
}
