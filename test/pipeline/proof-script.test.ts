import { expect, test } from 'vitest';
import { onlyReadsText } from '../../src/pipeline/prove/judge.ts';

test.for([
  'grep -q "reduce(sum, 0)" cart.js',
  '# node cart.js\nif grep -q x "$FILE"; then exit 1; fi',
  'n="$(grep -c x cart.js)"\n[ "$n" = 1 ]',
])('only reads: %j', (script) => expect(onlyReadsText(script)).toBe(true));

test.for([
  'cat > "$TMPDIR/c.py" <<\'E\'\nimport cart\nprint("got")\nE\npython3 "$TMPDIR/c.py"',
  'PY="$HOME/bin/python"\n"$PY" check.py',
  'out="$(node cart.js)"\n[ "$out" = 0 ]',
  '"./build/cart" | grep 0',
])('runs a program: %j', (script) => expect(onlyReadsText(script)).toBe(false));
