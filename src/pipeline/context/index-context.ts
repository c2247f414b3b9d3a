import { hostedWiki, type Mirror } from '../../knowledge/mirror/state.ts';
import type { IndexContext } from '../../knowledge/search/mirror-index.ts';
import type { Services } from '../services.ts';

export function indexContextOf({ host, secrets, log, signal }: Services, { directory, wiki }: Mirror): IndexContext {
  const hosted = hostedWiki(wiki?.repo);
  return { directory, wikiUrl: hosted && `${host.serverUrl}/${hosted}/wiki`, redact: secrets.redact, log, signal };
}
