// Loaded with `node --require`, before the program. Strikes just before its nth change to the disk.
// LOCAL_FAULT is `kill <n>`, `cut <n>` (from then on a file ends at 64 bytes), or `count <file>`.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');

const [kind, argument] = process.env.LOCAL_FAULT.split(' ');
const { writeFileSync } = fs;
let changes = 0;

function strike() {
  fs.writeSync(2, 'The local fault struck.\n');
  if (kind === 'kill') process.kill(-process.pid, 'SIGKILL');
  else execFileSync('prlimit', ['--pid', String(process.pid), '--fsize=64']);
}

function watch(owner, name, isChange = () => true) {
  const original = owner[name];
  owner[name] = (...args) => {
    if (isChange(...args) && changes++ === Number(argument)) strike();
    return original(...args);
  };
}

for (const name of ['writeFile', 'appendFile', 'rename', 'rm']) {
  watch(fs.promises, name);
  watch(fs, `${name}Sync`);
}
watch(fs.promises, 'open', (_path, flags) => /[wa]/.test(flags));
if (kind === 'count') process.on('exit', () => writeFileSync(argument, String(changes)));
