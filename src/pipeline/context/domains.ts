import type { Log } from '../../core/log.ts';
import type { Guidance } from './guidance.ts';

const DOMAINS_FILE = '.planwerk/domains.md';

const BUILT_IN = [
  'Data: schemas, stored formats, migrations, and the records that already exist',
  'Interfaces: APIs, flags, configuration and events that others rely on, and what stays compatible',
  'Failure: bad input, partial failure, timeouts, retries, and what the user is told',
  'Security: who may do this, untrusted input, secrets and personal data',
  'Concurrency and scale: simultaneous use, ordering, limits, and cost at ten times the size',
  'Operations: rollout, rollback, logs and metrics',
  'Testing: which tests prove the change, and which existing ones must change',
  'Users and documentation: what people see, accessibility, and the pages that describe it',
];

/** What a plan must consider: the bullets of the repository's own list, or else ours. */
export async function planningDomains(guidance: Pick<Guidance, 'pages'>, log: Pick<Log, 'warn'>): Promise<string[]> {
  const [page] = await guidance.pages([DOMAINS_FILE]);
  if (!page) return BUILT_IN;
  const own = bulletsOf(page.text);
  if (own.length > 0) return own;
  log.warn(`${DOMAINS_FILE} has no bullets, so the built-in domains are used. Start each domain with "- ".`);
  return BUILT_IN;
}

/** Wrapped lines and nested bullets belong to the bullet above them. */
function bulletsOf(text: string): string[] {
  const bullets: string[][] = [];
  let open: { indent: number; lines: string[] } | undefined;
  for (const line of text.split('\n').filter((candidate) => candidate.trim())) {
    const indent = line.length - line.trimStart().length;
    const marker = /^(?:[-*+]|\d{1,3}[.)])\s+(?=\S)/.exec(line.trim())?.[0];
    if (open && indent > open.indent) open.lines.push(line.trim());
    else {
      open = marker ? { indent, lines: [line.trim().slice(marker.length)] } : undefined;
      if (open) bullets.push(open.lines);
    }
  }
  return bullets.map((lines) => lines.join(' '));
}
