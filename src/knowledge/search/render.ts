import { oneLine } from '../../core/text.ts';
import type { Hit, Located, ShownBlock } from './hit.ts';

/** Quoted text stands behind `| `, so that it cannot pass for a line of ours. */
export function renderHit(hit: Hit, position: number): string {
  const [heading, ...details] = describe(hit);
  const excerpt = hit.block.kind === 'title' ? [] : [`| ${hit.excerpt}`];
  return [`${position + 1}. ${heading}`, ...[...details, ...excerpt].map((line) => `   ${line}`)].join('\n');
}

export function renderBlock(shown: ShownBlock): string {
  return [...describe(shown), ...shown.text.split(/[\n\u2028\u2029]/).map((line) => `| ${line}`)].join('\n');
}

function describe({ id, type, number, title, state, labels, url, block }: Located): string[] {
  const subject = type === 'wiki' ? 'wiki' : `${type} #${number} (${state})`;
  const origin = [
    block.kind,
    block.author && `by ${block.author}`,
    block.author && block.association && `(${block.association.toLowerCase()})`,
    block.created_at && `on ${block.created_at.slice(0, 10)}`,
  ];
  return [
    `${subject}: ${title}${labels.length > 0 ? ` [${labels.join(', ')}]` : ''}`,
    `id ${id} (of 0-${block.count - 1}), ${origin.join(' ')}`,
    block.url || url,
  ]
    .filter(Boolean)
    .map(oneLine);
}
