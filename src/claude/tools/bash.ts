import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { formatDuration } from '../../core/text.ts';
import type { Shell } from '../sandbox/sandbox.ts';
import { defineTool, type Tool } from './tool.ts';

const DEFAULT_SECONDS = 300;
const MAX_SECONDS = 1800;

export function bashTool(shell: Shell): Tool {
  return defineTool({
    name: 'bash',
    description:
      "Run a bash script from the checkout's root, with no input. Each call is a new shell, and whatever it started ends with it. Long output keeps its start and its end.",
    input: z.object({
      command: z.string().min(1),
      timeout: z.int().min(1).max(MAX_SECONDS).optional().describe(`In seconds; ${DEFAULT_SECONDS} by default`),
    }),
    async run({ command, timeout = DEFAULT_SECONDS }) {
      const { output, exitCode, timedOut, blockedHosts } = await shell.run(command, timeout * 1000);
      return [
        stripVTControlCharacters(output).trimEnd(),
        blockedHosts.length > 0 && `(the sandbox blocked ${blockedHosts.join(', ')}; only the user can allow a host)`,
        timedOut ? `(stopped at the time limit of ${formatDuration(timeout * 1000)})` : `(exit code ${exitCode})`,
      ]
        .filter(Boolean)
        .join('\n');
    },
  });
}
