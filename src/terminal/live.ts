import type { Activity, Display } from './activity.ts';
import type { Screen } from './live-screen.ts';

/** A run that ends sooner shows nothing, and never loads the drawing code. */
const DELAY_MS = 150;
const FRAME_MS = 100;

export interface LiveDisplay extends Display {
  /** Writes text that stays, above the display. */
  print(text: string): void;
}

export function createLiveDisplay(activity: Activity, stream: NodeJS.WriteStream, color: boolean): LiveDisplay {
  let timer: NodeJS.Timeout | undefined;
  let screen: Screen | undefined;
  let visible = false;

  async function drawFrame(): Promise<void> {
    const scheduled = timer;
    const { createScreen } = await import('./live-screen.ts');
    if (timer !== scheduled) return;
    screen ??= createScreen(stream, color);
    screen.draw(activity);
    visible = true;
    timer = setTimeout(drawFrame, FRAME_MS).unref();
  }

  return {
    start(): void {
      timer ??= setTimeout(drawFrame, DELAY_MS).unref();
    },
    stop(): void {
      clearTimeout(timer);
      timer = undefined;
      if (visible) screen?.clear();
      visible = false;
    },
    print(text: string): void {
      if (visible) screen?.clear();
      stream.write(text);
      if (visible) screen?.draw(activity);
    },
  };
}
