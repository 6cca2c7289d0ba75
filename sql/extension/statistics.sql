-- The statistics in shared memory; see extension/stats/stats.h.

CREATE OR REPLACE FUNCTION purse.local_contention(
  OUT user_id text, OUT asset text, OUT hot boolean, OUT calls bigint, OUT contended bigint,
  OUT contention_rate double precision, OUT waiting integer, OUT busy bigint, OUT stale bigint,
  OUT wait_ms_total double precision, OUT wait_ms_max double precision)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'purse_local_contention' LANGUAGE c;
COMMENT ON FUNCTION purse.local_contention IS 'Internal: this server''s rows of purse.contention.';

CREATE OR REPLACE FUNCTION purse.local_stats(OUT verb text, OUT status purse.status, OUT calls bigint, OUT replays bigint)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'purse_local_stats' LANGUAGE c;
COMMENT ON FUNCTION purse.local_stats IS 'Internal: this server''s rows of purse.stats.';

CREATE OR REPLACE FUNCTION purse.local_fast_paths(OUT path text, OUT outcome text, OUT times bigint)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'purse_local_fast_paths' LANGUAGE c;
COMMENT ON FUNCTION purse.local_fast_paths IS 'Internal: the rows of purse.fast_paths.';

CREATE OR REPLACE FUNCTION purse.reset_stats() RETURNS void
AS 'MODULE_PATHNAME', 'purse_reset_stats' LANGUAGE c;
COMMENT ON FUNCTION purse.reset_stats IS 'Clears this database''s rows of purse.stats, purse.fast_paths and purse.contention.';
