import type { Scratch } from '../../system/scratch.ts';
import type { Engine, EngineContext } from '../engine.ts';
import { ClaudeCodeConversation } from './conversation.ts';
import { findInstallation, pluginDirectories } from './installation.ts';

export interface ClaudeCodeOptions {
  /** Where a relative plugin directory starts from. */
  cwd: string;
  scratch: Scratch;
  inheritUserConfig: boolean;
  plugins: string[];
}

export async function createClaudeCodeEngine(context: EngineContext, options: ClaudeCodeOptions): Promise<Engine> {
  const { cwd, scratch, inheritUserConfig, plugins } = options;
  const installation = await findInstallation(context.env, scratch.directory('claude'));
  const directories = await pluginDirectories(installation, plugins, cwd);
  const setup = { installation, scratch, inheritUserConfig, pluginDirectories: directories };
  return { open: (spec) => new ClaudeCodeConversation(setup, spec, context.budget) };
}
