import { renderJson, stripControl } from '../../core/text.ts';
import type { Runtime } from '../../pipeline/services.ts';

export function printLines({ print, secrets }: Runtime, lines: string[]): void {
  print(secrets.redact(stripControl(`${lines.join('\n')}\n`)));
}

export function printJson({ print, secrets }: Runtime, value: object): void {
  const redacted = JSON.stringify({ version: 1, ...value }, (_key, item: unknown) =>
    typeof item === 'string' ? secrets.redact(item) : item,
  );
  print(renderJson(JSON.parse(redacted)));
}
