// A proposed rule would run in every later review, so it must first prove itself.
import { parse, stringify } from 'yaml';
import { messageOf, UserError } from '../../core/errors.ts';
import { inBatches } from '../../core/group.ts';
import { splitLines } from '../../core/patch.ts';
import type { Finding, Proposal } from '../../core/report.ts';
import type { Secrets } from '../../core/secrets.ts';
import { oneLine, stripControl, truncate } from '../../core/text.ts';
import { MAX_FILE_BYTES } from '../../git/diff.ts';
import { backtest } from '../../knowledge/backtest/backtest.ts';
import { parsePattern } from '../../knowledge/patterns/parse.ts';
import { concerns, matchRules } from '../../knowledge/rules/match.ts';
import { compileRules, type Rule } from '../../knowledge/rules/run.ts';
import type { SourceFile } from '../../knowledge/rules/source-file.ts';
import { fence, paragraphs } from '../../report/markdown-text.ts';
import { exclusionByName } from '../review/exclusions.ts';
import type { ProposedRule } from './answer.ts';
import type { Code } from './code.ts';

const BACKTEST = { commits: 200, seconds: 10 };
const SHOWN_HITS = 5;
const MAX_RULE_BYTES = 8 * 1024;

export interface Proof {
  findings?: Finding[];
  code?: Code;
  secrets: Secrets;
  signal?: AbortSignal;
}

/** The page with the rule if it holds, and what a reader should know of it either way. */
export async function withRule(
  page: string,
  draft: ProposedRule,
  proof: Proof,
): Promise<Pick<Proposal, 'body' | 'rule'>> {
  const shown = (text: string): string => truncate(oneLine(proof.secrets.redact(text)), 400);
  let body: string;
  let rules: Rule[];
  try {
    const text = ruleText(draft, proof.secrets);
    body = `${paragraphs(page.trimEnd(), fence(text, 'planwerk-rule'))}\n`;
    rules = await compiled(body, text, proof);
    await requireOwnCode(rules, draft, proof);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { body: page, rule: { kept: false, reason: shown(error.message) } };
  }
  try {
    const head = await proof.code?.history();
    if (!proof.code || !head) return { body, rule: { kept: true } };
    const result = await backtest(rules, proof.code.tree.git, head, { ...BACKTEST, signal: proof.signal });
    const hits = result.hits
      .slice(0, SHOWN_HITS)
      .map((hit) => ({ ...hit, subject: shown(hit.subject), text: shown(hit.text) }));
    const today = await matchesToday(rules, proof.code, proof.signal);
    return { body, rule: { kept: true, backtest: { ...result, hits }, today } };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { body, rule: { kept: true, reason: shown(`Its backtest failed: ${error.message}`) } };
  }
}

/** What the rule would report in the code as it is. */
async function matchesToday(
  rules: Rule[],
  { tree }: Code,
  signal: AbortSignal | undefined,
): Promise<{ lines: number; first: string[] }> {
  const entries = (await tree.list('')).filter(
    ({ path, kind, size }) =>
      kind === 'file' && size <= MAX_FILE_BYTES && concerns(rules, path) && !exclusionByName(path),
  );
  async function* files(): AsyncGenerator<SourceFile> {
    for (const batch of inBatches(entries, 200)) {
      const contents = await tree.read(batch);
      for (const [index, { path }] of batch.entries()) yield { path, text: new TextDecoder().decode(contents[index]) };
    }
  }
  const { hits } = await matchRules(rules, files(), { signal });
  return { lines: hits.length, first: hits.slice(0, SHOWN_HITS).map(({ path, line }) => `${path}:${line}`) };
}

function ruleText({ regex, language, ast_grep, invalid, valid }: ProposedRule, secrets: Secrets): string {
  if (invalid.length === 0 || valid.length === 0) throw new UserError('it lacks an invalid or a valid example.');
  const syntax = ast_grep?.trim() ? { language, ...syntaxIn(ast_grep) } : {};
  const definition = { regex: regex || undefined, ...syntax, invalid, valid };
  const text = stringify(definition, { lineWidth: 0, singleQuote: true, aliasDuplicateObjects: false }).trimEnd();
  const written = [text, ...invalid, ...valid].join('\n');
  if (secrets.redact(written) !== written) throw new UserError('it holds what looks like a secret.');
  if (stripControl(text) !== text) throw new UserError('it holds control characters.');
  if (Buffer.byteLength(text) > MAX_RULE_BYTES) throw new UserError('it is over 8 KB, too long to check by eye.');
  return text;
}

/** Models write a rule with or without the `rule:` key around it. */
function syntaxIn(yaml: string): object {
  try {
    const written = parse(yaml, { logLevel: 'error' });
    return written?.rule ? written : { rule: written };
  } catch (error) {
    throw new UserError(`it is not valid YAML (${messageOf(error).split(/ at line |\n/)[0]}).`);
  }
}

/** Read back from the page, as a review will read it. */
async function compiled(page: string, text: string, { signal }: Proof): Promise<Rule[]> {
  const pattern = await parsePattern(page, { tier: 'wiki', path: 'page', origin: 'page' }, () => {});
  const blocks = pattern?.rules?.filter((block) => block.text === text) ?? [];
  if (!pattern || blocks.length === 0) throw new UserError('the page would not be read with it.');
  if (blocks.length > 1) throw new UserError('the page has it already.');
  const problems: string[] = [];
  const rules = await compileRules([{ ...pattern, rules: blocks }], (message) => problems.push(message), { signal });
  if (problems[0]) throw new UserError(problems[0].replace(/^.*?still applies\): /, ''));
  return rules;
}

async function requireOwnCode(
  rules: Rule[],
  draft: ProposedRule,
  { findings = [], code, signal }: Proof,
): Promise<void> {
  const own = findings.filter(({ id, code_snippet }) => id === draft.finding.trim() && code_snippet);
  if (own.length === 0) throw new UserError('it names no finding whose code it could be tried on.');
  for (const { file, line = 1, line_end, code_snippet = '' } of own) {
    const quoted = splitLines(code_snippet);
    const last = line_end ?? line + quoted.length - 1;
    const text = (await code?.read(file)) ?? '';
    // The file gives a syntax rule its context. Once the finding is fixed, only its quote is left.
    const stands = oneLine(
      splitLines(text)
        .slice(line - 1, last)
        .join('\n'),
    ).includes(oneLine(code_snippet));
    const place = stands ? { text, first: line, last } : { text: code_snippet, first: 1, last: quoted.length };
    const { hits } = await matchRules(rules, [{ path: file, text: place.text }], { signal });
    if (hits.some((hit) => hit.line <= place.last && hit.lineEnd >= place.first)) return;
  }
  throw new UserError(`it does not match the finding's own code in ${own[0]?.file}, within the pattern's paths.`);
}
