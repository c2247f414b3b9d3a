import { writeDailyDigest } from '../../knowledge/feature-wiki/daily-digest.ts';
import type { WikiContext } from './context.ts';
import { printText } from './print.ts';

export async function runDigest({ services, store, now }: WikiContext, date: string | undefined): Promise<void> {
  for (const { id, note } of await writeDailyDigest(store, date, now)) printText(services, `wrote ${id}: ${note}`);
}
