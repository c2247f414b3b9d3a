import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';

// A layer may import those after it.
const LAYERS =
  'main.ts cli commands pipeline knowledge findings report claude github git cache terminal system core'.split(' ');
const RELATIVE_IMPORT = /(?:\bfrom|\bimport)\s*\(?\s*'(\.[^']+)'/g;

function faultOf([fromLayer, fromFolder], [toLayer, toFolder]) {
  if (toLayer === '..') return undefined;
  if (!LAYERS.includes(fromLayer)) return `${fromLayer} is not a layer`;
  if (LAYERS.indexOf(toLayer) < LAYERS.indexOf(fromLayer)) return `${fromLayer} may not import ${toLayer}`;
  if (fromLayer === 'commands' && toLayer === 'commands' && fromFolder !== toFolder) {
    return 'commands may not import each other';
  }
  return undefined;
}

const root = process.argv[2] ?? 'src';
const files = readdirSync(root, { recursive: true }).filter((file) => file.endsWith('.ts'));
for (const file of files) {
  for (const [, specifier] of readFileSync(join(root, file), 'utf8').matchAll(RELATIVE_IMPORT)) {
    const target = relative(root, join(root, dirname(file), specifier));
    const fault = faultOf(file.split(sep), target.split(sep));
    if (fault) {
      console.error(`${join(root, file)}: imports ${specifier}: ${fault}`);
      process.exitCode = 1;
    }
  }
}
if (!process.exitCode) console.log(`Imports point down in ${files.length} files.`);
