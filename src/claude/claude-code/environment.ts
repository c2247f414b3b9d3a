import type { Effort } from '../models.ts';

const GITHUB_TOKEN = /^(GH|GITHUB)_\w*(TOKEN|PAT)$|_GITHUB[-_]TOKEN$/i;
/** They name the checkout, or a Claude Code session that started this run. */
const SURROUNDINGS = /^(PWD|OLDPWD|GIT_\w+|CLAUDECODE|CLAUDE_PROJECT_DIR|CLAUDE_CODE_(ENTRYPOINT|SSE_PORT))$/;

/** Everything else stays, because a login may rest on any cloud provider's variables. */
export function withoutForeignVariables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const entries = Object.entries(env);
  const tokens = entries.flatMap(([name, value = '']) =>
    GITHUB_TOKEN.test(name) && value.trim().length >= 8 ? [value.trim()] : [],
  );
  return Object.fromEntries(
    entries.filter(
      ([name, value]) =>
        !GITHUB_TOKEN.test(name) && !SURROUNDINGS.test(name) && !tokens.some((token) => value?.includes(token)),
    ),
  );
}

/** What neither the user's environment nor their settings may change. */
export function fixedVariables(env: NodeJS.ProcessEnv, effort: Effort, outputTokens: number): Record<string, string> {
  // Our tools are on loopback, where a proxy cannot reach them.
  const bypassed = env.no_proxy || env.NO_PROXY;
  const noProxy = bypassed === '*' ? bypassed : [bypassed, '127.0.0.1'].filter(Boolean).join(',');
  return {
    NO_PROXY: noProxy,
    no_proxy: noProxy,
    CLAUDE_CODE_EFFORT_LEVEL: effort,
    CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(outputTokens),
    CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1',
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
    CLAUDE_CODE_DISABLE_BUNDLED_SKILLS: '1',
    // A long tool call must be waited for.
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
    // A reply that is not streamed would be metered only when the session ends.
    CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK: '1',
    ENABLE_TOOL_SEARCH: 'false',
  };
}
