// The pipeline: wiki resolver → pattern loader → memory indexer → Claude session → capture → write-back.
import { once } from '../core/once.ts';
import { CaptureDebt } from './capture-debt.ts';
import { resolveKnowledge } from './context/resolve.ts';
import type { Code, Context, Job, Outcome, PipelineOptions, Run, Subject, SubjectFinder } from './job.ts';
import { resolveModels } from './models.ts';
import { isCertainMiss, ResultSlot } from './result-cache.ts';
import type { Services } from './services.ts';
import { Workspace } from './workspace.ts';

/** Takes a command's subject through the six stages. Whatever a cache hit does not need is imported on a miss. */
export async function runPipeline<O extends PipelineOptions, S extends Subject, C extends Code, Result, Prepared>(
  services: Services,
  options: O,
  job: { subject: SubjectFinder<S> } & Job<NoInfer<O>, NoInfer<S>, C, Result, Prepared>,
): Promise<(Outcome<Result> & { exitCode: number }) | undefined> {
  const models = job.models ?? (await resolveModels(services, options, job.rules ?? 'never'));

  // 1. The wiki and the other sources are fixed at a commit, beside the subject. Together they are the cache's key.
  const finding = job.subject.find();
  const { repo, workspace = new Workspace(services.cwd) } = job.subject.place ?? (await finding);
  const resolving = job.sources ?? resolveKnowledge(quietUnless(finding, services), workspace, options, repo);
  const found = Promise.allSettled([finding, resolving]);
  // Git and GitHub take long enough to load the program's other half meanwhile.
  if (!job.preview && isCertainMiss(services, options)) await Promise.all([job.load(), loadStages(), models.preload()]);
  await found;
  const [subject, sources] = [await finding, await resolving];
  const key = { command: job.command, subject: subject.label, inputs: job.inputs(subject), models, knowledge: sources };
  const slot = new ResultSlot<Result>(services, options, key);

  // 2 and 3. On a miss the code is fetched, the patterns are loaded and the memory is indexed.
  const context = once(async (): Promise<Context<O, S, C>> => {
    const [{ loadKnowledge }, { Sessions }] = await loadStages();
    const code = await (await job.load()).open(run);
    services.progress.stage('Loading patterns and memory');
    const knowledge = await loadKnowledge(sources, code, services.log);
    return {
      ...run,
      code,
      knowledge,
      sessions: new Sessions(models, slot.cache, { wiki: sources.wiki?.commit }, job.byWording),
    };
  });
  const run: Run<O, S> = { services, options, subject, models, sources, slot };
  if (job.preview) return void (await job.preview(await context()));
  const prepared = (await job.prepare?.(run, context)) as Prepared;

  // 4. The sessions, each cached by what it saw, so that a miss pays only for what changed.
  const debt = options.noCapture === false && (sources.wiki ?? sources.absentWiki) ? new CaptureDebt(slot) : undefined;
  const analyse = async (): Promise<Result> => {
    await debt?.incur();
    return (await job.load()).analyse(await context());
  };
  const { result, hit } = await slot.obtain(analyse, job.isWorthKeeping);
  const outcome = { result, cached: hit || (await context()).sessions.wereAllReused };
  const rendered = (await job.render(outcome, run, prepared)) ?? {};

  // 5. What was found may be worth a wiki page. An earlier run has proposed those of a cached result.
  const { findings, push } = rendered;
  const wiki = sources.wiki ?? (push ? sources.absentWiki : undefined);
  const learns = findings && wiki && !options.noCapture && models.setup.engine !== 'rules';
  const isProposed = outcome.cached && !(await debt?.isOwed());
  if (learns && isProposed && push) {
    services.log.info(`A cached ${job.command} proposes no pages. \`brain proposals list\` shows earlier ones.`);
  }
  const capturing = learns && !isProposed ? await import('./capture/offer.ts') : undefined;
  const offer = learns ? await capturing?.propose(await context(), findings, wiki, job.command) : undefined;
  await rendered.withProposals?.(offer?.capture);

  // 6. Proposals are kept. Only with consent, which `review` never has, may they be written to the wiki.
  if (offer) await (push ? push(offer) : (await import('./write-back/keep.ts')).keepProposals(services, offer));
  if (!hit || !isProposed) await debt?.settle();
  return { ...outcome, exitCode: (await rendered.finish?.()) ?? 0 };
}

function loadStages(): Promise<[typeof import('./context/load.ts'), typeof import('./sessions.ts')]> {
  return Promise.all([import('./context/load.ts'), import('./sessions.ts')]);
}

/** If the subject is missing, so is its wiki, and the subject's error is the only message. */
function quietUnless(subject: Promise<unknown>, services: Services): Services {
  const warn = (message: string): void =>
    void subject.then(
      () => services.log.warn(message),
      () => {},
    );
  return { ...services, log: { ...services.log, warn } };
}
