import { printText, type WikiContext } from './context.ts';
import { writeDailyDigest } from './pages/daily-digest.ts';

export async function runDigest({ services, store, now }: WikiContext, date: string | undefined): Promise<void> {
  for (const { id, note } of await writeDailyDigest(store, date, now)) printText(services, `wrote ${id}: ${note}`);
}
