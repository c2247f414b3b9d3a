import { isUtf8 } from 'node:buffer';
import * as z from 'zod';
import { isText } from '../../core/file-kinds.ts';
import { quotePath } from '../../core/patch.ts';
import type { Secrets } from '../../core/secrets.ts';
import { replaceFile } from '../../system/write-file.ts';
import { asToolError, contentOf, locate, textFile } from './checkout-files.ts';
import { MaskedText } from './masked-text.ts';
import { defineTool, type Tool, ToolError } from './tool.ts';

const NOT_UTF8 = 'That file is not UTF-8, so this would damage its other characters.';

export function writeTool(root: string, secrets: Secrets): Tool {
  return defineTool({
    name: 'write',
    description: 'Create a file, with its folders, or replace a whole file. To change part of one, use edit.',
    input: z.object({ path: z.string().min(1), content: z.string() }),
    async run({ path, content }) {
      const file = await locate(root, path);
      const old = await contentOf(file);
      if (old && isText(old) && !isUtf8(old)) throw new ToolError(`${NOT_UTF8} Use edit, around those characters.`);
      const text = new MaskedText(old?.toString('latin1') ?? '', secrets);
      const written = text.replace([0], text.shown.length, asBytes(old && usesCrlf(old) ? toCrlf(content) : content));
      await replaceFile(file, Buffer.from(written, 'latin1')).catch(asToolError);
      return `${old ? 'Replaced' : 'Created'} ${quotePath(path)}.`;
    },
  });
}

/** It works on bytes, so that the rest of the file keeps its encoding and its line ends. */
export function editTool(root: string, secrets: Secrets): Tool {
  return defineTool({
    name: 'edit',
    description: 'Replace text in a file. Copy it exactly, with its indentation and without line numbers.',
    input: z.object({
      path: z.string().min(1),
      old: z.string().min(1).describe('Must occur exactly once, unless all is set'),
      new: z.string(),
      all: z.boolean().optional().describe('Replace every occurrence'),
    }),
    async run({ path, old, new: replacement, all }) {
      const file = await locate(root, path);
      const bytes = await textFile(file, path);
      if (!isUtf8(bytes) && /\P{ASCII}/u.test(old + replacement)) throw new ToolError(`${NOT_UTF8} Keep to ASCII.`);
      const masked = new MaskedText(bytes.toString('latin1'), secrets);
      const text = masked.shown;
      const spellings = usesCrlf(bytes) ? [toCrlf, String] : [String, toCrlf];
      const spell = spellings.find((spelling) => text.includes(asBytes(spelling(old))));
      if (!spell) throw new ToolError('That text is not in the file. Read the file again and copy the text exactly.');
      const target = asBytes(spell(old));
      const first = text.indexOf(target);
      if (!all && text.includes(target, first + 1)) {
        throw new ToolError('That text occurs more than once. Include more of the lines around it, or set all.');
      }
      const starts: number[] = [];
      for (let at = first; at >= 0; at = text.indexOf(target, at + target.length)) starts.push(at);
      const written = masked.replace(starts, target.length, asBytes(spell(replacement)));
      await replaceFile(file, Buffer.from(written, 'latin1')).catch(asToolError);
      const line = text.slice(0, first).split('\n').length;
      return `Edited ${quotePath(path)} at line ${line}${starts.length > 1 ? `, ${starts.length} places in all` : ''}.`;
    },
  });
}

function usesCrlf(bytes: Buffer): boolean {
  return bytes[bytes.indexOf('\n') - 1] === 0x0d;
}

function toCrlf(text: string): string {
  return text.replace(/\r?\n/g, '\r\n');
}

function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}
