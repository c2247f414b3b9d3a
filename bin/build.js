import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { build, transform } from 'esbuild';
import { BYTECODE, compile } from './chunks.cjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const { outputFiles } = await build({
  entryPoints: ['src/main.ts'],
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  write: false,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  loader: { '.md': 'text' },
  define: { 'import.meta.dirname': '__dirname', 'import.meta.filename': '__filename' },
  // These bring files of their own, such as native code. Everything else is bundled.
  external: Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).dependencies),
  logLevel: 'warning',
});

rmSync('dist', { recursive: true, force: true });
mkdirSync(BYTECODE, { recursive: true });
// esbuild splits only ES modules, but Node loads many small files much faster as CommonJS.
const asCommonJs = {
  format: 'cjs',
  target: 'node20',
  minify: true,
  logOverride: { 'empty-import-meta': 'error' },
  supported: { 'dynamic-import': false },
};
await Promise.all(
  outputFiles.map(async ({ path, text }) => writeFileSync(path, (await transform(text, asCommonJs)).code)),
);
cpSync('src/knowledge/catalog', 'dist/catalog', { recursive: true });
cpSync('src/commands/feature-wiki/serve/web', 'dist/web', { recursive: true });

for (const name of outputFiles.map(({ path }) => basename(path))) {
  // Compile every function now. The flag is put back first, since V8 accepts bytecode only under the same flags.
  setFlagsFromString('--no-lazy');
  const script = compile(name);
  setFlagsFromString('--lazy');
  writeFileSync(join(BYTECODE, `${name}.bin`), script.createCachedData());
}
