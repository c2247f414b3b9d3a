import { defuseCommands, oneLine, stripControl, truncate } from '../../core/text.ts';

const MAX_MESSAGE_CHARACTERS = 10_000;
const CLOSING =
  /\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?)[\s:]+((?:[\w.-]+\/[\w.-]+)?#\d+|GH-\d+|https?:\/\/\S+?\/(?:issues|pull)\/\d+)/gi;
const MENTION = /(?<![\w@])@+(?=\w)/g;
const SKIP_CI = /\[+(skip ci|ci skip|no ci|skip actions|actions skip)\]+/gi;
const TRAILER = /^[ \t]*([a-z-]+-by|skip-checks)[ \t]*:.*$/gim;

/** A model's text as a commit message that closes no issue, notifies nobody, skips no CI and speaks for no one. */
export function inertMessage(text: string): string {
  const [subject = '', ...body] = truncate(stripControl(text), MAX_MESSAGE_CHARACTERS)
    .replace(MENTION, '')
    .replace(TRAILER, '')
    .trim()
    .replace(/^((fixup|squash|amend)!\s*)+/, '')
    .split('\n');
  const message = `${oneLine(subject) || 'Update files'}\n\n${body.join('\n').trim()}`;
  return defuseCommands(withoutDirectives(message)).trim();
}

/** Closes no issue and skips no CI. A pull request's title and body need this too: they can become a commit. */
export function withoutDirectives(text: string): string {
  return text.replace(SKIP_CI, '($1)').replace(CLOSING, '$1 (see $2)');
}
