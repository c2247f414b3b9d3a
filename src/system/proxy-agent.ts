import type { Agent } from 'node:http';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';

/** Without `signal`, the connection to a silent proxy would outlast its request and keep the process alive. */
export function proxyAgent(url: string, proxy: string, signal?: AbortSignal): Agent {
  return url.startsWith('https:') ? new HttpsProxyAgent(proxy, { signal }) : new HttpProxyAgent(proxy);
}
