import type { WikiOptions } from '../../pipeline/context/wiki.ts';

function howToTurnOn(name: string): string {
  return `That is the user's choice. They turn it on with \`${name}.enabled: true\` in .planwerk/config.yaml, or by starting this server with --${name} or PLANWERK_${name.toUpperCase()}=true; --no-${name} beats all three.`;
}

export const WIKI_IS_OFF = `The wiki is off, so none of its pages or patterns are served. ${howToTurnOn('wiki')}`;
export const SEARCH_IS_OFF = `Search is off. ${howToTurnOn('brain')}`;

export function isWikiOn({ wiki, noWiki }: WikiOptions): boolean {
  return wiki && !noWiki;
}
