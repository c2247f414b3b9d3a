import { lstat, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import picomatch from 'picomatch';

const NAMES = [
  '{.env,.env.*,.env-*,.env_*,*.env,.envrc,.dev.vars}',
  '{id_rsa,id_dsa,id_ecdsa,id_ed25519}{,_sk}',
  '*.{pem,key,p8,p12,pfx,ppk,jks,keystore,kdbx,keytab,ovpn}',
  '*.{tfvars,tfvars.json,tfstate,tfstate.backup}',
  '{.netrc,_netrc,.npmrc,.pypirc,.pgpass,.my.cnf,.htpasswd,.git-credentials,.dockercfg,.s3cfg,.boto,.vault-token}',
  '{kubeconfig,*.kubeconfig,client_secret*.json,gha-creds-*.json,auth.json}',
  '{,.}{secret,secrets,credentials}{,.json,.yml,.yaml,.toml,.ini,.txt,.csv,.properties}',
  '{.ssh,.aws,.gnupg,.kube}/**',
  '.docker/config.json',
];
const TEMPLATE = /[._-](example|sample|template|dist|defaults)(\.\w+)?$/i;
/** A key that was saved under any name, as opposed to code that holds one. */
const KEY_FILE = /^\s*-----BEGIN [A-Z0-9 ]*PRIVATE KEY|^\s*\{\s*"type":\s*"(service_account|authorized_user)"/;
const MAX_KEY_BYTES = 32 * 1024;

/** Those of the files below `root` that exist to hold credentials. */
export async function credentialFiles(root: string, paths: string[]): Promise<string[]> {
  const isNamedSo = picomatch(
    NAMES.map((name) => `**/${name}`),
    { dot: true, nocase: true },
  );
  const found: string[] = [];
  for (const path of paths) {
    if ((isNamedSo(path) && !TEMPLATE.test(path)) || (await isKeyFile(join(root, path)))) found.push(path);
  }
  return found;
}

async function isKeyFile(file: string): Promise<boolean> {
  const found = await lstat(file).catch(() => undefined);
  if (!found?.isFile() || found.size > MAX_KEY_BYTES) return false;
  // A file that cannot be read is git's to report.
  return KEY_FILE.test(await readFile(file, 'utf8').catch(() => ''));
}
