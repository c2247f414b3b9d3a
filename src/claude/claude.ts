import * as z from 'zod';
import { delimit } from '../core/template.ts';
import { EngineError, SessionError } from './errors.ts';
import type { Tier } from './models.ts';
import { section } from './prompt.ts';
import sessionPrompt from './prompts/session.md';
import { Session, type SessionContext, type SessionSpec } from './session.ts';
import { openTranscript } from './transcript.ts';

const repairInstructions = section(sessionPrompt, 'repair');

export interface ClaudeContext extends Omit<SessionContext, 'repair' | 'transcript'> {
  structureTier: Tier;
  /** Where to save transcripts; undefined keeps none. */
  transcripts: string | undefined;
}

/** Starts a run's sessions. */
export class Claude {
  /** By model: why no session with it can succeed. */
  readonly #unusable = new Map<string, EngineError>();
  #opened = 0;

  constructor(private readonly context: ClaudeContext) {}

  /** For a conversation of several messages. The caller closes it. */
  open<T>(spec: SessionSpec<T>): Session<T> {
    const { transcripts, secrets } = this.context;
    const unusable = this.#unusable.get(spec.tier.model);
    if (unusable) throw unusable;
    const name = `${++this.#opened}-${spec.label ?? spec.pass}`;
    return new Session(spec, {
      ...this.context,
      transcript: transcripts === undefined ? undefined : openTranscript(transcripts, name, secrets.redact),
      repair: spec.pass === 'repair' ? undefined : (text, problem, schema) => this.#repair(text, problem, schema),
    });
  }

  async ask<T>(spec: SessionSpec<T>, input: string[]): Promise<T> {
    const session = this.open(spec);
    try {
      return await session.ask(input);
    } catch (error) {
      if (error instanceof EngineError) this.#unusable.set(spec.tier.model, error);
      throw error;
    } finally {
      await session.close();
    }
  }

  async #repair<T>(text: string, problem: string, schema: z.ZodType<T>): Promise<T | undefined> {
    const spec = {
      pass: 'repair',
      tier: this.context.structureTier,
      instructions: repairInstructions,
      tools: [],
      schema: z.object({ repaired: schema.nullable() }),
    };
    try {
      return (await this.ask(spec, [delimit('answer', text), delimit('complaints', problem)])).repaired ?? undefined;
    } catch (error) {
      if (error instanceof SessionError) return undefined;
      throw error;
    }
  }
}
