/** The counters that a run and each of its passes start from. */
export const NOTHING_USED = {
  calls: 0,
  input_tokens: 0,
  output_tokens: 0,
  cache_read_input_tokens: 0,
  cache_creation_input_tokens: 0,
  est_cost_usd: 0,
};
