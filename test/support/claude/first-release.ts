// Release 0.1.0 does not name a request's pass. Its prompts no longer change, so they can tell. The first match wins.
const SIGNS = {
  repair: 'You correct the form of another',
  dedup: 'You are given numbered review findings',
  capture: "You keep a team's wiki",
  'claim-check': 'another reviewer made the claim above',
  adversarial: 'You try to break it instead',
  compliance: 'check the change against the feature specification',
  coverage: 'map the tests of this patch',
  'implement-worker': 'Your task is one piece of a larger change',
  'review-apply': 'A review of this branch reported',
  'verify-apply': 'found these acceptance criteria unmet',
  'repair-checks': 'These verification commands were run',
  simplify: 'Read its whole diff as the person',
  implement: 'Implement the issue, so that',
  verify: 'You decide whether a branch',
  'plan-review': 'You review an implementation plan|You judge whether a plan is ready',
  plan: 'You plan how one issue',
  fix: 'Checks have failed on this pull request',
  address: '## Addressing a review thread',
  resolve: '## Resolving a conflict',
  adjust: '## Adjusting a rebased branch',
  analysis: "You check a pull request that has just been rebased|You are building a team's wiki",
  review: 'Another model read one source',
  elaborate: 'You turn an issue into a plan',
  propose: 'You advise the team that owns',
  'gap-analysis': 'You check whether a feature',
  'review-prepared': 'You review the specification of a feature',
  glossary: 'You write the first glossary',
  sync: "You check a project's wiki",
  judge: 'You compare code review findings',
  ingest: 'You keep a wiki of what',
  answer: "You answer a developer's questions",
  primary: 'Your task: (review the patch|audit the files) above\\.',
};

export function stageInFirstRelease({ system, firstUserText }: { system: string; firstUserText: string }): string {
  const text = system + firstUserText;
  const specialist = /review the patch above as the (\S+) specialist/.exec(text);
  if (specialist) return `specialist-${specialist[1]}`;
  return Object.entries(SIGNS).find(([, sign]) => new RegExp(sign).test(text))?.[0] ?? 'unknown';
}
