import type { Outcome, PipelineOptions } from '../../pipeline/job.ts';
import { wholeRepository } from '../../pipeline/repository-run.ts';
import { runPipeline } from '../../pipeline/run.ts';
import type { Services } from '../../pipeline/services.ts';
import type { LocalOptions } from '../../pipeline/subject/repository.ts';
import { inline, paragraphs } from '../../report/markdown-text.ts';
import { describeCost } from '../../report/usage.ts';
import type { Glossary } from './analyse.ts';

export async function runGlossary(
  services: Services,
  repo: string | undefined,
  options: PipelineOptions & LocalOptions,
): Promise<void> {
  const { log, print } = services;
  await runPipeline(services, options, {
    command: 'glossary',
    subject: wholeRepository(services, repo, options),
    inputs: ({ key }) => ({ subject: key }),
    load: () => import('./analyse.ts'),
    async render({ result, cached }: Outcome<Glossary>, { models }): Promise<undefined> {
      if (cached) log.info('An earlier result was reused; no model was called.');
      log.info(`Cost: ${describeCost(models.meter.cost())}`);
      if (result.unfound.length > 0)
        log.warn(
          `Left out, because the file that the model cited does not use the term: ${result.unfound.join(', ')}.`,
        );
      print(render(result));
    },
  });
}

function render({ name, description, terms }: Glossary): string {
  const entries = terms.map(({ term, definition, avoid }) => {
    const avoided = avoid.length > 0 ? `\n_Avoid_: ${avoid.map(inline).join(', ')}` : '';
    return `**${inline(term)}**: ${inline(definition)}${avoided}`;
  });
  return `${paragraphs(`# ${inline(name) || 'Glossary'}`, inline(description), '## Language', ...entries)}\n`;
}
