import { section } from '../../../claude/prompt.ts';
import { inputSchemaOf } from '../../../claude/tools/tool.ts';
import { repoName } from '../../../core/references.ts';
import { INGEST_TOOL } from '../chat.ts';
import { allowedRepos, printJson, printText, type WikiContext } from '../context.ts';
import { WRITE_TOOL } from '../mapping.ts';
import mappingPrompt from '../prompts/mapping.md';
import { readTool, searchTool } from '../reading-tools.ts';
import { WEBHOOK_PATH, webhookSecret } from './settings.ts';
import { SCHEDULE } from './worker.ts';

const instructions = section(mappingPrompt, 'instructions');

export function runInfo(context: WikiContext, { json }: { json: boolean }): void {
  const { services, store } = context;
  const tools = [INGEST_TOOL, readTool(context), searchTool(context), WRITE_TOOL].map((tool) => ({
    name: tool.name,
    description: tool.description,
    input_schema: inputSchemaOf(tool),
  }));
  const channel = {
    name: 'github',
    path: WEBHOOK_PATH,
    events: ['pull_request.closed'],
    verifies_signatures: webhookSecret(services.env) !== undefined,
    repos: allowedRepos(services.env).map(repoName),
  };
  const skills = [{ name: 'feature-mapping', instructions }];
  const manifest = {
    version: 1,
    directory: store.directory,
    tools,
    skills,
    schedules: [SCHEDULE],
    channels: [channel],
  };
  const lines = [
    `Store:     ${store.directory}`,
    `Tools:     ${tools.map(({ name }) => name).join(', ')}`,
    'Skill:     feature-mapping (--json shows its instructions)',
    `Schedule:  ${SCHEDULE.name}, ${SCHEDULE.cron} ${SCHEDULE.timezone}`,
    `Channel:   POST ${channel.path}, ${channel.verifies_signatures ? 'signed' : 'unsigned'}, for ${channel.repos.join(', ') || 'any repository'}`,
  ];
  if (json) printJson(services, manifest);
  else printText(services, lines.join('\n'));
}
