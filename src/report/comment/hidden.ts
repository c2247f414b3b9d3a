import * as z from 'zod';
import { UserError } from '../../core/errors.ts';

interface Format<T> {
  /** What stands between `<!-- ` and the JSON: a name, and a space or a line break that also precedes the end. */
  opening: `planwerk-agent${string}`;
  version: number;
  schema: z.ZodType<T>;
  /** What it is called when a later release wrote it, which is an error. Without this, such data is passed over. */
  name?: string;
  /** It counts only on a comment's last line, where no quoted text can be. */
  last?: boolean;
}

/** JSON in an HTML comment, which one run leaves on GitHub for the next. docs/formats.md lists them. */
export class HiddenData<T> {
  readonly #start: string;
  readonly #end: string;

  constructor(private readonly format: Format<T>) {
    this.#start = `<!-- ${format.opening}`;
    this.#end = `${format.opening.at(-1)}-->`;
  }

  /** The JSON can neither end the comment around it, nor start one, nor mention anyone. */
  render(data: object): string {
    const json = JSON.stringify(data).replace(/[<>@]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
    return this.#start + json + this.#end;
  }

  /** The last of its kind. Undefined when there is none, or it is damaged. */
  read(text: string): T | undefined {
    const { version, schema, name, last } = this.format;
    const body = text.replaceAll('\r\n', '\n').trimEnd();
    const start = body.lastIndexOf(this.#start);
    if (start < 0 || (last && start !== body.lastIndexOf('\n') + 1)) return undefined;
    const data = parsed(body.slice(start + this.#start.length).split(this.#end, 1)[0]);
    if (name && z.object({ version: z.int().gt(version) }).safeParse(data).success) {
      throw new UserError(`A newer planwerk-agent wrote ${name}. Upgrade, or delete that comment.`);
    }
    return schema.safeParse(data).data;
  }
}

function parsed(json = ''): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
