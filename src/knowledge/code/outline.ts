// Where a file's functions, types and constants begin and end.
import type { Rule } from '@ast-grep/napi/types/rule';
import { type Grammar, grammarOf } from '../rules/languages.ts';
import { Parser, ParserStopped, ParserUnavailable } from '../rules/parser.ts';

export interface Definition {
  name: string;
  line: number;
  lineEnd: number;
}

const MAX_PARSED_LINES = 20_000;
const PARSE_MILLISECONDS = 10_000;
const MAX_HEADER_CHARACTERS = 300;

const kinds = (names: string): Rule[] => names.split(' ').map((kind) => ({ kind }));
const outside = (block: string, names: string): Rule => ({
  any: kinds(names),
  not: { inside: { kind: block, stopBy: 'end' } },
});
const SCRIPT = [
  ...kinds('function_declaration generator_function_declaration method_definition class_declaration'),
  outside('statement_block', 'variable_declarator'),
  { kind: 'variable_declarator', has: { field: 'value', any: kinds('arrow_function function_expression') } },
];
const TYPED = [
  ...SCRIPT,
  ...kinds('abstract_class_declaration interface_declaration type_alias_declaration enum_declaration'),
];
const DEFINITIONS: Record<Grammar, Rule[]> = {
  JavaScript: SCRIPT,
  TypeScript: TYPED,
  Tsx: TYPED,
  python: [...kinds('function_definition class_definition'), outside('block', 'assignment')],
  go: [...kinds('function_declaration method_declaration type_spec'), outside('block', 'const_spec var_spec')],
  rust: kinds('function_item struct_item enum_item trait_item type_item const_item static_item macro_definition'),
  java: kinds(
    'method_declaration constructor_declaration class_declaration interface_declaration enum_declaration record_declaration',
  ),
};

const NOT_A_NAME = String.raw`(?!(?:if|for|foreach|while|switch|catch|return|else|new|await|throw|using|lock|sizeof)\b)`;

const NAME = String.raw`${NOT_A_NAME}([A-Za-z_]\w*)`;
const KEYWORD = 'func|function|def|fn|fun|sub|class|struct|interface|enum|trait|type|record|module|object';

/** A line that may begin a definition, in any language: by keyword, as a constant, with a return type, as a method. */
const HEADER = new RegExp(
  [
    String.raw`^\s*(?:[a-z()]+ ){0,4}(?:${KEYWORD})\*?\s+(?:\([^)]*\)\s*|self\.)?${NAME}(?![\w\s]*[*;]|\s+\w+\s*[,=(])`,
    String.raw`^(?:export |pub(?:\(\w+\))? )?(?:const|let|var|val|#\s*define)\s+${NAME}`,
    String.raw`^(?:\t(?=[A-Z]))?${NAME}(?::[^=]+| +\w+)? += `,
    String.raw`^\s*${NOT_A_NAME}(?:\w[\w:<>,.?\[\]]*[ *&]+){1,6}(?:\w+::)?${NAME}\s*\([^;]*$`,
    String.raw`^\s*${NAME}\s*\([^;()]*\)[^;()=]*\{\s*$`,
  ].join('|'),
);

export function declaredOn(line: string): string | undefined {
  return line.length > MAX_HEADER_CHARACTERS ? undefined : HEADER.exec(line)?.slice(1).find(Boolean);
}

/** Uses the parser where there is one for the language, and goes by indentation elsewhere. */
export class Outliner {
  #unavailable = false;

  constructor(private readonly signal: AbortSignal) {}

  async outline(path: string, reading: Promise<string[]>): Promise<Definition[]> {
    const grammar = grammarOf(path);
    // The parser starts while the first file is read.
    if (grammar && !this.#unavailable) await Parser.lend(this.signal, async (parser) => parser.start());
    const lines = await reading;
    const parses = grammar && lines.length <= MAX_PARSED_LINES;
    return (parses && (await this.#parse(grammar, lines))) || byIndentation(lines);
  }

  async #parse(grammar: Grammar, lines: string[]): Promise<Definition[] | undefined> {
    if (this.#unavailable) return undefined;
    try {
      const request = {
        parse: { grammar, text: `${lines.join('\n')}\n` },
        find: { rule: { any: DEFINITIONS[grammar] } },
        named: true,
      };
      const { spans } = await Parser.lend(this.signal, (parser) => parser.ask(request, PARSE_MILLISECONDS));
      return spans.flatMap(([line, lineEnd, name = '']) => (/^[\w$#]+$/.test(name) ? { name, line, lineEnd } : []));
    } catch (error) {
      this.#unavailable = error instanceof ParserUnavailable;
      if (this.#unavailable || error instanceof ParserStopped) return undefined;
      throw error;
    }
  }
}

/** A definition lasts until a line as shallow as its first. A closing line is its last. */
export function byIndentation(lines: string[]): Definition[] {
  const definitions: Definition[] = [];
  const open: { definition: Definition; depth: number }[] = [];
  for (const [index, text] of lines.entries()) {
    const depth = text.search(/\S/);
    // Brackets of a signature, preprocessor lines and labels stand at the margin inside a function.
    if (depth < 0 || /^\s*(?:[{)]|#\s*(?:if|el|endif|pragma)|\w+:\s*$)/.test(text)) continue;
    const closes = /^\s*(?:[}\]]|end\b)/.test(text);
    for (let last = open.at(-1); last && last.depth >= depth; last = open.at(-1)) {
      if (closes && last.depth === depth) last.definition.lineEnd = index + 1;
      open.pop();
    }
    for (const { definition } of open) definition.lineEnd = index + 1;
    const name = declaredOn(text);
    if (!name) continue;
    const definition = { name, line: index + 1, lineEnd: index + 1 };
    definitions.push(definition);
    open.push({ definition, depth });
  }
  return definitions;
}
