import { createRequire } from 'node:module';
import type Libsql from 'libsql';

/** No booleans: binding one aborts the process. */
export type Parameter = string | number | null;

/** The part of libsql that is safe to use. */
export class Database {
  readonly #native: Libsql.Database;
  readonly #statements = new Map<string, Libsql.Statement<unknown[]>>();

  /** `waitMs` is how long to wait for another process's lock. */
  constructor(file: string, waitMs = 0) {
    // libsql asks for a process report to find its binary, and a full one looks up every open socket in the DNS.
    Object.assign(process.report, { excludeNetwork: true });
    // Importing it would have Node scan its source for exports first.
    const Native: typeof Libsql = createRequire(import.meta.filename)('libsql');
    this.#native = new Native(file);
    this.script(`pragma busy_timeout = ${waitMs}`);
  }

  script(sql: string): void {
    this.#native.exec(sql);
  }

  rows<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.#prepared(sql).all(parameters) as Row[];
  }

  /** Returns the id of the row that was inserted last. */
  run(sql: string, ...parameters: Parameter[]): number {
    return Number(this.#prepared(sql).run(parameters).lastInsertRowid);
  }

  /** Gives up an open transaction, whose lock would otherwise last until the statements are collected. */
  close(): void {
    if (this.#native.inTransaction) this.script('rollback');
    this.#native.close();
  }

  #prepared(sql: string): Libsql.Statement<unknown[]> {
    const statement = this.#statements.get(sql) ?? this.#native.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
