// What a file is, as far as its name and its first bytes tell.
import { isUtf8 } from 'node:buffer';

export const SNIFFED_BYTES = 8000;
const MAX_CONTROL_SHARE = 0.05;

const SOURCE =
  /\.([cm]?[jt]sx?|py|go|rs|java|kts?|scala|groovy|cs|fs|c|cc|cpp|h|hpp|mm?|swift|rb|php|exs?|erl|hs|clj|dart|lua|pl|r|zig|sh|bash|ps1|sql|vue|svelte|astro)$/i;
const TEST = /(^|\/)(tests?|specs?|__tests__|e2e|testdata)\/|[._-](test|spec)\.\w+$|(^|\/)test_[^/]+$|Tests?\.\w+$/;
const INTERFACE = /\.([jt]sx|vue|svelte|astro|html?|s?css|sass|less|hbs|ejs|erb|twig|xaml)$|\.component\.ts$/i;
const CONFIGURATION = /\.(json|ya?ml|toml|tf|gradle|bat|cmd|psm1)$|(^|\/)(Dockerfile|Makefile|Jenkinsfile)$/i;

export const isSource = (path: string): boolean => SOURCE.test(path);
export const isTest = (path: string): boolean => TEST.test(path);
export const isInterface = (path: string): boolean => INTERFACE.test(path);

/** To git, one NUL byte makes a file binary. A script with one in a comment still runs, so that is not enough here. */
export function isText(bytes: Uint8Array): boolean {
  const start = bytes.subarray(0, SNIFFED_BYTES);
  if (!start.includes(0)) return true;
  const controls = start.filter((byte) => byte < 9 || (byte > 13 && byte < 27)).length;
  return controls < start.length * MAX_CONTROL_SHARE || (hasShebang(bytes) && isUtf8(bytes));
}

/** Whether a file that is not text still runs, or configures what runs. Nobody may take it for a picture. */
export function isUnreadableCode(path: string, bytes: Uint8Array): boolean {
  const opensAsText = /^[\t\x20-\x7e]{8,}\r?\n/.test(Buffer.from(bytes.subarray(0, 200)).toString('latin1'));
  const hasNoExtension = !/[^/]\.[^/]+$/.test(path);
  return (
    hasShebang(bytes) ||
    (hasNoExtension && opensAsText) ||
    [SOURCE, INTERFACE, CONFIGURATION].some((name) => name.test(path))
  );
}

function hasShebang(bytes: Uint8Array): boolean {
  return bytes[0] === 0x23 && bytes[1] === 0x21;
}
