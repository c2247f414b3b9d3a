import { redactDeep } from '../../core/redact.ts';
import { defuseCommands, stripControl } from '../../core/text.ts';
import type { Runtime } from '../../pipeline/services.ts';
import { renderJson } from '../../report/json.ts';

export function printText({ print, secrets }: Runtime, text: string): void {
  print(`${defuseCommands(secrets.redact(stripControl(text)))}\n`);
}

export function printJson({ print, secrets }: Runtime, value: unknown): void {
  print(renderJson(redactDeep(value, secrets.redact)));
}
