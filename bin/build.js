import { cpSync, readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const { build } = await import('esbuild');
rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: ['src/main.ts'],
  outdir: 'dist',
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // These bring files of their own, such as native code. Everything else is bundled.
  external: Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).dependencies),
  loader: { '.md': 'text' },
  // Bundled CommonJS dependencies use __filename, and call require() for Node's own modules.
  define: { __filename: 'import.meta.filename' },
  banner: { js: "import{createRequire as __require}from'node:module';const require=__require(import.meta.url);" },
  logLevel: 'warning',
});
cpSync('src/knowledge/catalog', 'dist/catalog', { recursive: true });
