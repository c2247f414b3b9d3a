import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { compileFunction } from 'node:vm';
import { build, transform } from 'esbuild';
import { BYTECODE, compile, run } from './chunks.cjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** Keeps what the program never uses out of its start-up. */
const leanLibraries = {
  name: 'lean-libraries',
  setup({ onLoad }) {
    onLoad({ filter: /node_modules.zod.v4.locales.index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
    onLoad({ filter: /node_modules.web-streams-polyfill/ }, () => ({ contents: '' }));
    // The first look at one of these globals loads Node's own fetch, though the requests go through node-fetch.
    onLoad({ filter: /@anthropic-ai.sdk.*\.mjs$/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      return /(new|instanceof) (Headers|FormData)\b/.test(source)
        ? { contents: `import { FormData, Headers } from 'node-fetch';${source}` }
        : undefined;
    });
  },
};

/** Parses the built-in patterns now, and not in every run. */
const parsedCatalog = {
  name: 'parsed-catalog',
  setup({ onLoad }) {
    onLoad({ filter: /src.knowledge.built-in\.ts$/ }, async ({ path }) => {
      const { outputFiles } = await build({
        entryPoints: [path],
        write: false,
        bundle: true,
        platform: 'node',
        define: { 'import.meta.dirname': JSON.stringify(dirname(path)) },
      });
      const module = { exports: {} };
      compileFunction(outputFiles[0].text, ['module', 'require'])(module, createRequire(path));
      const json = JSON.stringify(await module.exports.builtInPatterns());
      return { contents: `export const builtInPatterns = async () => JSON.parse(${JSON.stringify(json)});` };
    });
  },
};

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
  plugins: [leanLibraries, parsedCatalog],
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

for (const { path, text } of outputFiles) {
  const name = basename(path);
  // Little of the SDK is ever called, so it keeps only what loading it compiles.
  const isMostlyUnused = text.includes('// node_modules/@anthropic-ai/sdk/client.mjs');
  // Elsewhere, compile every function now. The flag is put back first, since V8 accepts bytecode only under the same flags.
  if (!isMostlyUnused) setFlagsFromString('--no-lazy');
  const script = compile(name);
  setFlagsFromString('--lazy');
  if (isMostlyUnused) run(name, script);
  writeFileSync(join(BYTECODE, `${name}.bin`), script.createCachedData());
}
