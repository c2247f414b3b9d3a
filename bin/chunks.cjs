// Loads the bundle with the bytecode that the build compiled for it, which takes a quarter off a short command's time.
const { existsSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');

const DIST = join(__dirname, '../dist');
// Bytecode is safe only for the Node that compiled it. Any other finds none and compiles the source.
const BYTECODE = join(DIST, `bytecode-${process.version}-${process.platform}-${process.arch}`);

function compile(name, cachedData) {
  const filename = join(DIST, name);
  const source = `(function (module, exports, require, __filename, __dirname) {${readFileSync(filename, 'utf8')}\n})`;
  return new Script(source, { filename, cachedData });
}

const loaded = new Map();

function run(name, script) {
  const module = { exports: {} };
  loaded.set(name, module);
  script.runInThisContext().call(module.exports, module, module.exports, load, join(DIST, name), DIST);
}

/** `require` for the bundle's chunks, which name each other `./chunk.cjs`. */
function load(name) {
  if (!name.startsWith('./')) return require(name);
  if (!loaded.has(name)) {
    const bytecode = join(BYTECODE, `${name}.bin`);
    run(name, compile(name, existsSync(bytecode) ? readFileSync(bytecode) : undefined));
  }
  return loaded.get(name).exports;
}

module.exports = { BYTECODE, compile, load, run };
