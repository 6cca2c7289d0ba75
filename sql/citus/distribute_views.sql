-- The forms that some views take once the tables are sharded. Each has the columns and the meaning of its
-- original, in sql/api or sql/extension/statistics.sql.

CREATE OR REPLACE VIEW purse.free_part AS
SELECT id, user_id, asset, serial, remaining, expires_at FROM purse.booked_credit
UNION ALL
SELECT m.id, w.user_id, w.asset, m.purse_serial, m.remaining, m.expires_at
FROM purse.due_wallet w CROSS JOIN unnest(w.moved) m;
COMMENT ON VIEW purse.free_part IS 'Internal: the free points of grants as booked, and what time has added or taken.';

-- Citus sends a query for one user to one shard only if the user's id reaches every table as a constant, which it
-- does through GROUP BY and not through LATERAL. To a worker each such query is a statement of its own.
CREATE OR REPLACE FUNCTION purse.use_sharded_views() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET citus.enable_ddl_propagation = off AS $$
BEGIN
  CREATE OR REPLACE VIEW purse.clock AS
  SELECT statement_timestamp() + coalesce(max(ahead), '0') AS now FROM purse.sandbox;

  -- Citus would fetch a UNION to the coordinator if a table is outer-joined to it, but not if a subquery is. This keeps
  -- the view a subquery.
  ALTER VIEW purse.booked_wallet SET (security_barrier);

  CREATE OR REPLACE VIEW purse.entry_by_id AS SELECT id, user_id, details FROM purse.entry;

  CREATE OR REPLACE VIEW purse.credits AS
  SELECT id, user_id, asset, sum(remaining)::bigint AS remaining, expires_at FROM purse.free_part
  WHERE expires_at < 'infinity' GROUP BY user_id, asset, expires_at, id HAVING sum(remaining) > 0;

  CREATE OR REPLACE VIEW purse.grants AS
  SELECT id, user_id, asset, max(category) AS category, max(priority)::integer AS priority, max(amount) AS amount,
         (sum(free) + coalesce(max(pending_now), max(pending)))::bigint AS remaining,
         CASE WHEN max(expires_at) <= (SELECT now FROM purse.clock) THEN 'expired'
              WHEN (SELECT now FROM purse.clock) < max(starts_at) THEN 'pending' ELSE 'active' END AS state,
         max(starts_at) AS starts_at, nullif(max(expires_at), 'infinity') AS expires_at
  FROM (SELECT id, user_id, asset, serial, 0::bigint AS free, category, priority, amount, starts_at, expires_at, pending,
               NULL::bigint AS pending_now
        FROM purse.credit_record
        UNION ALL
        SELECT id, w.user_id, w.asset, serial, 0::bigint, category, priority, amount, starts_at, expires_at, NULL, pending
        FROM purse.due_wallet w CROSS JOIN unnest(w.changed_grants)
        UNION ALL
        SELECT id, user_id, asset, serial, remaining, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM purse.free_part) part
  GROUP BY user_id, asset, id, serial HAVING max(expires_at) IS NOT NULL;

  -- purse.present_state is such a UNION too, and has a row for every entry.
  CREATE OR REPLACE VIEW purse.orders AS
  SELECT e.id, e.user_id, e.asset, coalesce(o.amount, e.asked) AS amount, coalesce(o.refunded, 0) AS refunded,
         CASE WHEN o.lapsed THEN 'expired' ELSE coalesce(o.state, 'paid') END AS state,
         e.order_ref, e.idem_key, e.body_hash, e.details, e.created_at, o.expires_at
  FROM purse.entry e
  LEFT JOIN purse.booked_order o ON o.user_id = e.user_id AND o.id = e.id
  WHERE e.kind IN ('order', 'hold', 'payment') AND e.source_id IS NULL;

  CREATE OR REPLACE VIEW purse.allocations AS
  SELECT p.entry_id, p.user_id, p.asset, p.kind, p.order_id, p.credit_id,
         CASE WHEN p.serial > 0 THEN (SELECT r.category FROM purse.credit_record r
                                      WHERE r.user_id = p.user_id AND r.id = p.credit_id AND r.serial = p.serial)
         END AS category,
         p.delta, p.created_at
  FROM purse.entry_part p;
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
