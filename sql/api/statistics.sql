-- The statistics, from the functions in sql/extension/statistics.sql or, in sql/edition, contention.sql and without_c.sql.

CREATE OR REPLACE VIEW purse.contention AS SELECT * FROM purse.local_contention();

COMMENT ON VIEW purse.contention IS 'The tracked wallets of this database. The extension must be preloaded.';
COMMENT ON COLUMN purse.contention.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.contention.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.contention.hot IS 'Set above purse.hot_threshold; cleared at half of it, or after an idle minute.';
COMMENT ON COLUMN purse.contention.calls IS 'Calls since the wallet was first tracked.';
COMMENT ON COLUMN purse.contention.contended IS 'Those that waited, or got busy or stale_version.';
COMMENT ON COLUMN purse.contention.contention_rate IS 'The contended share of the last minute''s calls, 0 to 1.';
COMMENT ON COLUMN purse.contention.waiting IS 'Connections that are waiting for it now. NULL in the SQL edition.';
COMMENT ON COLUMN purse.contention.busy IS 'Calls that got busy. NULL in the SQL edition.';
COMMENT ON COLUMN purse.contention.stale IS 'Calls that got stale_version.';
COMMENT ON COLUMN purse.contention.wait_ms_total IS 'The sum of all waits for it.';
COMMENT ON COLUMN purse.contention.wait_ms_max IS 'The longest wait for it.';

CREATE OR REPLACE VIEW purse.stats AS SELECT * FROM purse.local_stats();

COMMENT ON VIEW purse.stats IS 'This database''s calls by outcome, rolled back or not. Needs shared_preload_libraries.';
COMMENT ON COLUMN purse.stats.verb IS 'The function''s name.';
COMMENT ON COLUMN purse.stats.status IS 'How the calls ended.';
COMMENT ON COLUMN purse.stats.calls IS 'How many, replays included. Each member of a batch is one.';
COMMENT ON COLUMN purse.stats.replays IS 'How many of them were replays.';

CREATE OR REPLACE VIEW purse.fast_paths AS SELECT * FROM purse.local_fast_paths();

COMMENT ON VIEW purse.fast_paths IS
  'Whether this database''s calls on this server got a group and its commits a late flush. Needs shared_preload_libraries.';
COMMENT ON COLUMN purse.fast_paths.path IS 'group, which counts single calls, or late_flush, which counts commits.';
COMMENT ON COLUMN purse.fast_paths.outcome IS 'taken, or why not.';
COMMENT ON COLUMN purse.fast_paths.times IS 'How many.';
