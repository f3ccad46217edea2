/** The server's clock in milliseconds. */
export const NOW = "(extract(epoch FROM statement_timestamp()) * 1000)::bigint";

/** Makes this transaction wait for the disk even where the server's default does not. */
export const COMMIT_DURABLY = `CASE WHEN current_setting('synchronous_commit') = 'off'
  THEN set_config('synchronous_commit', 'on', true) END`;
