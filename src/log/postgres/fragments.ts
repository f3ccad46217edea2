/** The server's clock in milliseconds. */
export const NOW = "(extract(epoch FROM statement_timestamp()) * 1000)::bigint";

/** Makes this transaction wait for the disk even where the server's default does not. */
export const COMMIT_DURABLY = `CASE WHEN current_setting('synchronous_commit') = 'off'
  THEN set_config('synchronous_commit', 'on', true) END`;

/**
 * The hot statements live in functions, which keep their plans without prepared statements, which poolers
 * lose. These settings make such a plan use the index even if it was made while the tables were empty.
 */
export const KEPT_PLANS = `LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET jit = off
  SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off`;
