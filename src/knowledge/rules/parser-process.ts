import type { NapiConfig, SgNode } from '@ast-grep/napi';
import type { Grammar } from './languages.ts';

/** The first and last line of a match, from 1, and if asked for, what it declares. */
export type Span = [line: number, lineEnd: number, name?: string];
/** A `find` searches the text of the last `parse`. */
export type Request = { parse?: { grammar: Grammar; text: string }; find?: NapiConfig; named?: boolean };
/** The time is the processor's, so that a busy machine does not use up a rule's budget. */
export type Found = { spans: Span[]; milliseconds: number };
export type Reply = Found | { error: string };

/** The whole program of the parser's process. It is run from its source text, so it may use nothing around it. */
export function serve(load: NodeJS.Require): void {
  const napi: typeof import('@ast-grep/napi') = load('@ast-grep/napi');
  const added = ['python', 'go', 'rust', 'java'];
  let registered = false;
  let root: SgNode | undefined;
  // A changed file is parsed for its outline, and then for the rules. A tree takes some 50 times its text.
  const keptCharacters = 500_000;
  let recent: { grammar: Grammar; text: string; root: SgNode }[] = [];
  const answer = ({ parse, find, named }: Request): Span[] => {
    if (parse && !registered && added.includes(parse.grammar)) {
      napi.registerDynamicLanguage(Object.fromEntries(added.map((name) => [name, load(`@ast-grep/lang-${name}`)])));
      registered = true;
    }
    if (parse) {
      const known = recent.find(({ grammar, text }) => grammar === parse.grammar && text === parse.text);
      root = known?.root ?? napi.parse(parse.grammar, parse.text).root();
      let room = keptCharacters;
      const fits = ({ text }: { text: string }): boolean => {
        room -= text.length + 1000;
        return room >= 0;
      };
      if (!known) recent = [{ ...parse, root }, ...recent].filter(fits);
    }
    return ((find && root?.findAll(find)) ?? []).map((node): Span => {
      const { start, end } = node.range();
      const span: Span = [start.line + 1, Math.max(start.line + 1, end.column === 0 ? end.line : end.line + 1)];
      if (named) span[2] = (node.field('name') ?? node.field('left'))?.text();
      return span;
    });
  };
  process.on('message', (request: Request) => {
    try {
      const before = process.cpuUsage();
      const spans = answer(request);
      process.send?.({ spans, milliseconds: process.cpuUsage(before).user / 1000 });
    } catch (error) {
      process.send?.({ error: error instanceof Error ? error.message : String(error) });
    }
  });
  process.send?.({ spans: [], milliseconds: 0 });
}
