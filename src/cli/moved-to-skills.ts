import { UserError } from '../core/errors.ts';
import { type CommandSpec, defineCommand } from './command.ts';

function movedToSkill(name: string): CommandSpec {
  return defineCommand({
    usage: `${name} [arguments...]`,
    summary: `now the skill /planwerk:${name}`,
    hidden: true,
    anyFlags: true,
    async run(): Promise<void> {
      throw new UserError(
        `${name} is a Claude Code skill, not a command. Install the plugin planwerk@planwerk-agent, and run /planwerk:${name} there.`,
      );
    },
  });
}

export const MOVED_TO_SKILLS = ['draft', 'meta'].map(movedToSkill);
