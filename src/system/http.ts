import type { Agent } from 'node:http';
import nodeFetch, { type RequestInit } from 'node-fetch';
import { getProxyForUrl } from 'proxy-from-env';

/** Node 20's own fetch ignores HTTPS_PROXY, and loading it takes longer than a whole cache hit may. */
export const httpFetch = (async (url: string | URL, init: RequestInit = {}) =>
  nodeFetch(url, {
    ...init,
    agent: await proxyAgentFor(String(url), init.signal as AbortSignal | undefined),
  })) as unknown as typeof fetch;

async function proxyAgentFor(url: string, signal: AbortSignal | undefined): Promise<Agent | undefined> {
  const proxy = getProxyForUrl(url);
  if (!proxy) return undefined;
  const { proxyAgent } = await import('./proxy-agent.ts');
  return proxyAgent(url, proxy, signal);
}
