import { defineCommand } from '../../settings/command.ts';
import { CACHE_FLAGS, LOCAL_FLAGS, MODEL_FLAGS } from '../../settings/flag-groups.ts';

export const glossary = defineCommand({
  usage: 'glossary [repo]',
  summary: "print a first GLOSSARY.md with the repository's own terms",
  examples: 'planwerk-agent glossary owner/repo > GLOSSARY.md\nplanwerk-agent glossary --local',
  flags: { ...LOCAL_FLAGS, ...MODEL_FLAGS, ...CACHE_FLAGS },
  async run({ services, args, options }): Promise<void> {
    const { runGlossary } = await import('./run.ts');
    await runGlossary(services, args[0], await options());
  },
});
