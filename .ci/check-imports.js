import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';

// A layer may import those after it.
const LAYERS =
  'main.ts cli commands settings pipeline knowledge findings report claude github git cache terminal system core'.split(
    ' ',
  );
const RELATIVE_IMPORT = /(?:^(?:import|export) (type )?[^;']*from |\bimport\(\s*)'(\.[^']+)'/gm;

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
const imports = new Map(files.map((file) => [file, []]));
for (const file of files) {
  for (const [, typeOnly, specifier] of readFileSync(join(root, file), 'utf8').matchAll(RELATIVE_IMPORT)) {
    const target = relative(root, join(root, dirname(file), specifier));
    if (!typeOnly && imports.has(target)) imports.get(file).push(target);
    const fault = faultOf(file.split(sep), target.split(sep));
    if (fault) {
      console.error(`${join(root, file)}: imports ${specifier}: ${fault}`);
      process.exitCode = 1;
    }
  }
}

// An import of types alone loads nothing, so it makes no circle.
const cleared = new Set();
function refuseCircles(file, trail) {
  if (trail.includes(file)) {
    console.error(`These import each other: ${[...trail.slice(trail.indexOf(file)), file].join(' → ')}`);
    process.exitCode = 1;
  } else if (!cleared.has(file)) {
    for (const target of imports.get(file)) refuseCircles(target, [...trail, file]);
    cleared.add(file);
  }
}
for (const file of files) refuseCircles(file, []);
if (!process.exitCode) console.log(`Imports point down in ${files.length} files.`);
