// npm runs this after `npm ci`, before `npm pack`, and in its temporary clone when installing from a git URL.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const { npm_config_global, npm_config_location, npm_config_install_links, npm_execpath } = process.env;
const global = npm_config_global === 'true' || npm_config_location === 'global';

// Without --install-links, npm links the global package to its temporary clone, deletes that, and exits 0.
if (global && /[\\/]git-clone\w+$/.test(process.cwd()) && npm_config_install_links !== 'true') {
  console.error('A global install from git needs one more flag: npm install --global --install-links <git URL>');
  process.exit(1);
}

// A global install leaves out the tools that the build needs.
if (!existsSync('node_modules/esbuild')) {
  const local = ['--global=false', '--location=project', '--prefix', '.'];
  execFileSync(process.execPath, [npm_execpath, 'ci', ...local, '--include=dev', '--ignore-scripts'], {
    stdio: 'inherit',
  });
}

await import('./build.js');
