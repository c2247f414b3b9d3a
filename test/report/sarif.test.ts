import { readFileSync } from 'node:fs';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { expect, it } from 'vitest';
import { renderSarif } from '../../src/report/sarif.ts';
import { expectSafeInLog, forAwkwardText } from './awkward-text.ts';
import { finding, fullReport, report, reportSaying } from './fixtures.ts';

const schema = JSON.parse(
  readFileSync('node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json', 'utf8'),
);
// The schema declares draft 4, whose keywords here mean the same in the draft that Ajv reads.
const { $schema, id, ...definition } = schema;
const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(definition);

function runOf(input) {
  const log = JSON.parse(renderSarif(input));
  validate(log);
  expect(validate.errors).toBeNull();
  return log.runs[0];
}

it('validates with a schema that can say no', () => {
  expect(validate({ version: '2.1.0', runs: [{ tool: {} }] })).toBe(false);
});

it('maps findings to rules, levels and suppressions', () => {
  const { results, tool } = runOf(fullReport());
  expect(tool.driver.rules.map((rule) => rule.id)).toEqual(['pattern/no-raw-sql', 'finding']);
  expect(results.map((result) => [result.properties.finding_id, result.level, 'suppressions' in result])).toEqual([
    ['B-001', 'error', false],
    ['C-001', 'error', false],
    ['W-001', 'note', false],
    ['W-002', 'warning', true],
  ]);
  expect(results[0].partialFingerprints).toEqual({ 'planwerkFinding/v1': '0123456789abcdef' });
  expect(results[0].fixes[0].artifactChanges[0].replacements).toEqual([
    { deletedRegion: { startLine: 99, endLine: 100 }, insertedContent: { text: finding().suggested_fix } },
  ]);
});

it('gives no lines for removed code or a quote that was not found', () => {
  const { results } = runOf(fullReport());
  const regions = results.slice(0, 3).map((result) => result.locations[0].physicalLocation.region);
  expect(regions).toEqual([{ startLine: 99, endLine: 100 }, undefined, undefined]);
  expect(results[1].message.text).toContain('removed code, line 41 of the base');
});

it('encodes paths, and escapes placeholders and links', () => {
  const [result] = runOf(report({ findings: [finding({ file: 'a:b/ü #1%.ts', problem: '{0} f[i](x)' })] })).results;
  expect(result.locations[0].physicalLocation.artifactLocation.uri).toBe('a%3Ab/%C3%BC%20%231%25.ts');
  expect(result.message.text).toContain('{{0}} f[i\\](x)');
});

it('turns a finding with no file into a notification', () => {
  const run = runOf(report({ findings: [finding({ file: '' })] }));
  expect(run.results).toEqual([]);
  expect(run.invocations).toMatchObject([
    { executionSuccessful: true, toolExecutionNotifications: [{ properties: { finding_id: 'B-001' } }] },
  ]);
});

it.each(['INCOMPLETE', 'HOLD'])('does not call an unfinished %s run successful', (recommendation) => {
  const [invocation] = runOf({ ...fullReport(), recommendation }).invocations;
  expect(invocation.executionSuccessful).toBe(false);
  const errors = invocation.toolExecutionNotifications.filter(({ level }) => level === 'error');
  expect(errors.slice(1).map(({ message }) => message.text)).toEqual([
    'The adversarial pass failed: timed out',
    'src/big.ts was not reviewed: the cost limit was reached',
  ]);
});

it('is valid and safe to print for any text', () =>
  forAwkwardText(100, (text) => {
    runOf(reportSaying(text));
    expectSafeInLog(renderSarif(reportSaying(text)));
  }));
