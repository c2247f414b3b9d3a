import pg from 'pg';

const pool = new pg.Pool();

export const db = {
  /** Runs SQL with $1, $2, … bound to the values. */
  async query(sql, values) {
    return (await pool.query(sql, values)).rows;
  },

  /** Runs SQL exactly as given. For migrations. */
  async raw(sql) {
    return (await pool.query(sql)).rows;
  },
};
