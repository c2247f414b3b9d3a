import { UserError } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { itemName } from '../../core/references.ts';
import { Conversation, MAX_BODY_CHARACTERS } from '../../github/comments.ts';
import { cutText, displayed } from '../../pipeline/issue-text/cut.ts';
import { IssueEditedError, replaceIssueBody } from '../../pipeline/issue-text/replace.ts';
import type { Services } from '../../pipeline/services.ts';
import type { WholeIssue } from '../../pipeline/subject/issue.ts';
import { paragraphs } from '../../report/markdown-text.ts';
import { elaboratedBody } from './issue-body.ts';

const MARKER_AND_FOOTER_ROOM = 1_000;

export interface Publication {
  issue: WholeIssue;
  plan: string;
  footer: string;
}

export async function updateIssue(services: Services, { issue, plan, footer }: Publication): Promise<void> {
  try {
    await replaceIssueBody(services, issue, elaboratedBody(plan, issue.body, footer));
  } catch (error) {
    if (!(error instanceof IssueEditedError)) throw error;
    throw new UserError(
      `${error.message} The printed plan is for its earlier text. Run again to plan for the new one.`,
    );
  }
  services.log.info(`Updated ${issue.url}`);
}

/** A long plan takes several comments. Each is known by the plan's hash, so a second run posts only what is missing. */
export async function postPlan(services: Services, { issue, plan, footer }: Publication): Promise<void> {
  const conversation = new Conversation(await services.github(), issue.ref, 'issue');
  const pieces = cutText(plan, MAX_BODY_CHARACTERS - MARKER_AND_FOOTER_ROOM);
  for (const [index, piece] of pieces.entries()) {
    const marker = `<!-- planwerk-agent:elaboration ${sha256(plan).slice(0, 16)} ${index + 1}/${pieces.length} -->`;
    const note = pieces.length > 1 && `_Plan, part ${index + 1} of ${pieces.length}._`;
    const body = paragraphs(marker, note, displayed(piece), footer);
    const existing = await conversation.find((other) => other.startsWith(marker));
    const { url } = existing ?? (await conversation.put(body));
    services.log.info(existing ? `${itemName(issue.ref)} has this plan already: ${url}` : `Posted ${url}`);
  }
}
