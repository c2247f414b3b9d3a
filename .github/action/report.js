// Reads what planwerk-agent printed.

export const SEVERITIES = ['blocking', 'critical', 'warning', 'info'];

/** It stands above everything that a model wrote, so the first one is the real one. */
const COUNTS_MARKER =
  /^<!-- planwerk-agent: blocking=(?<blocking>\d+) critical=(?<critical>\d+) warning=(?<warning>\d+) info=(?<info>\d+) unverified=\d+ recommendation=(?<verdict>[A-Z-]+) -->$/m;

/** `{format, text, verdict, counts, unfinished}`, or undefined if the run ended before it had a report. */
export function readReport(text) {
  const facts = text.startsWith('{') ? readDocument(text) : readMarkdown(text);
  return facts && { ...facts, text };
}

function readMarkdown(text) {
  const { verdict, ...counts } = COUNTS_MARKER.exec(text)?.groups ?? {};
  return verdict && { format: 'markdown', verdict, counts, unfinished: /^\*\*Passes\*\*: .*failed/m.test(text) };
}

function readDocument(text) {
  const document = parseJson(text);
  if (!document) return undefined;
  const [run] = document.runs ?? [];
  const { recommendation: verdict, counts } = run?.properties ?? document;
  return run
    ? { format: 'sarif', verdict, counts, unfinished: !run.invocations[0].executionSuccessful }
    : { format: 'json', verdict, counts, unfinished: document.passes.some(({ status }) => status === 'failed') };
}

/** Undefined for what a failed or killed run leaves: nothing, or half a document. */
export function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function lastError(log) {
  return log.match(/(?<=^error: ).*/gm)?.at(-1);
}
