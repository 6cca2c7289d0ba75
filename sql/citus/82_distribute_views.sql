-- The forms that some views take once the tables are sharded. Each has the columns and the meaning of its
-- original, in 10_views.sql or 30_statistics.sql.

-- Citus cannot send the originals to the shards, because they have the clock in FROM. With plain joins on user_id,
-- a query for one user also goes to one shard. To a worker each such query is a statement of its own.
CREATE OR REPLACE FUNCTION purse.use_sharded_views() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET citus.enable_ddl_propagation = off AS $$
BEGIN
  CREATE OR REPLACE VIEW purse.due_expiry AS
  SELECT user_id, asset, remaining AS amount, expires_at AS expired_at
  FROM purse.unspent_credit WHERE expires_at <= statement_timestamp();

  CREATE OR REPLACE VIEW purse.wallets AS
  SELECT w.user_id, w.asset,
         w.balance - coalesce(expired.amount, 0) AS balance,
         w.held - coalesce(released.amount, 0) AS held,
         w.balance - coalesce(expired.amount, 0) - (w.held - coalesce(released.amount, 0)) AS available,
         w.version, w.frozen, purse.is_hot(w.user_id, w.asset) AS hot
  FROM purse.wallet w
  LEFT JOIN (
    SELECT user_id, asset, sum(amount)::bigint AS amount FROM purse.due_expiry GROUP BY user_id, asset
  ) expired ON expired.user_id = w.user_id AND expired.asset = w.asset
  LEFT JOIN (
    SELECT user_id, asset, sum(amount)::bigint AS amount FROM purse.order_state
    WHERE state = 'held' AND expires_at <= statement_timestamp() GROUP BY user_id, asset
  ) released ON released.user_id = w.user_id AND released.asset = w.asset;
END $$;
COMMENT ON FUNCTION purse.use_sharded_views IS 'Internal: gives this node the views of the books that Citus can plan.';

CREATE OR REPLACE FUNCTION purse.cluster_statistics(contention boolean) RETURNS SETOF json
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
  SELECT to_json(c) FROM purse.local_contention() c WHERE contention
  UNION ALL
  SELECT to_json(s) FROM purse.local_stats() s WHERE NOT contention
  UNION ALL
  SELECT json_array_elements(answer::json)
  FROM purse.on_workers(format('SELECT coalesce(json_agg(r), ''[]'') FROM purse.%I() r',
                               CASE WHEN contention THEN 'local_contention' ELSE 'local_stats' END)) AS answer
$$;
COMMENT ON FUNCTION purse.cluster_statistics IS 'Internal: every node''s rows of purse.contention, or of purse.stats.';

CREATE OR REPLACE FUNCTION purse.reset_local_stats() RETURNS void
AS 'MODULE_PATHNAME', 'purse_reset_stats' LANGUAGE c;
COMMENT ON FUNCTION purse.reset_local_stats IS 'Internal: purse.reset_stats for this node alone.';

-- A call is counted on the node that runs it, so a wallet can have a row on several.
CREATE OR REPLACE FUNCTION purse.use_cluster_statistics() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET citus.enable_ddl_propagation = off AS $$
BEGIN
  CREATE OR REPLACE VIEW purse.contention AS
  SELECT user_id, asset, bool_or(hot) AS hot, sum(calls)::bigint AS calls, sum(contended)::bigint AS contended,
         max(contention_rate) AS contention_rate, sum(waiting)::integer AS waiting, sum(busy)::bigint AS busy,
         sum(stale)::bigint AS stale, sum(wait_ms_total) AS wait_ms_total, max(wait_ms_max) AS wait_ms_max
  FROM purse.cluster_statistics(contention => true) AS node_row,
       json_to_record(node_row) AS (user_id text, asset text, hot boolean, calls bigint, contended bigint,
                                    contention_rate double precision, waiting integer, busy bigint, stale bigint,
                                    wait_ms_total double precision, wait_ms_max double precision)
  GROUP BY user_id, asset;

  CREATE OR REPLACE VIEW purse.stats AS
  SELECT verb, status, sum(calls)::bigint AS calls, sum(replays)::bigint AS replays
  FROM purse.cluster_statistics(contention => false) AS node_row,
       json_to_record(node_row) AS (verb text, status purse.status, calls bigint, replays bigint)
  GROUP BY verb, status;

  CREATE OR REPLACE FUNCTION purse.reset_stats() RETURNS void
  LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $reset$
    SELECT count(*) FROM purse.on_workers('SELECT purse.reset_local_stats()');
    SELECT purse.reset_local_stats();
  $reset$;
END $$;
COMMENT ON FUNCTION purse.use_cluster_statistics IS 'Internal: makes the coordinator''s statistics cover every node.';

-- An update of the extension has just put the originals back.
DO $$
BEGIN
  IF purse.is_distributed() THEN
    PERFORM purse.use_sharded_views();
    PERFORM purse.use_cluster_statistics() WHERE citus_is_coordinator();
    PERFORM purse.use_sharded_functions();
  END IF;
END $$;
