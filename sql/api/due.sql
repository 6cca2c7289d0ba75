-- What time has done to the books since they were written. purse.advance knows the rules. These views only pick the
-- rows that it needs and pass them to it, and all others build on them.
--
-- A view calls functions with its reader's rights, so the views of the books call only those that everyone may.
--
-- A LATERAL subquery here has a row for one user_id and is joined on it as well. LATERAL makes the planner look rows up one
-- wallet or one grant at a time, whatever it expects to find. The join lets a query's user id reach the tables as a
-- constant, without which Citus would ask every shard.
--
-- Citus runs a UNION on the shards only if each SELECT from a table in it has user_id in the same place: here, second.

CREATE OR REPLACE VIEW purse.clock AS SELECT now FROM purse.now() AS now;
COMMENT ON VIEW purse.clock IS 'Internal: purse.now() for the views. Shards cannot call it, and have another form of this.';

-- Rows of several tables travel through one UNION in this type. A NULL of a table's own type would do, but while a view
-- has one, PostgreSQL adds no column with a default to that table.
CREATE OR REPLACE VIEW purse.any_row AS
SELECT wallet, free, a_grant, hold, debt, allowance
FROM purse.wallet, purse.later_credit free, purse.credit_record a_grant, purse.order_state hold, purse.debt, purse.allowance
WHERE false;
COMMENT ON VIEW purse.any_row IS 'Internal: empty. Its type has a place for a row of each table that purse.advance takes.';

CREATE OR REPLACE FUNCTION purse.as_row(place text, stored record) RETURNS purse.any_row
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 1 AS $$
DECLARE
  its_type constant pg_catalog.regtype := pg_catalog.pg_typeof(stored);
  r purse.any_row;
BEGIN
  IF its_type OPERATOR(pg_catalog.=) pg_catalog.pg_typeof(r.wallet) THEN r.wallet := stored;
  ELSIF its_type OPERATOR(pg_catalog.=) pg_catalog.pg_typeof(r.free) THEN r.free := stored;
  ELSIF its_type OPERATOR(pg_catalog.=) pg_catalog.pg_typeof(r.a_grant) THEN r.a_grant := stored;
  ELSIF its_type OPERATOR(pg_catalog.=) pg_catalog.pg_typeof(r.hold) THEN r.hold := stored;
  ELSIF its_type OPERATOR(pg_catalog.=) pg_catalog.pg_typeof(r.debt) THEN r.debt := stored;
  ELSIF its_type OPERATOR(pg_catalog.=) pg_catalog.pg_typeof(r.allowance) THEN r.allowance := stored;
  ELSE
    -- On Citus a row has the type of its shard, which may have other columns than this node's table.
    r := pg_catalog.jsonb_populate_record(r, pg_catalog.jsonb_build_object(place, stored));
  END IF;
  RETURN r;
END $$;
COMMENT ON FUNCTION purse.as_row IS 'Internal: a row of a table or of one of its shards, in that place of a purse.any_row.';

CREATE OR REPLACE VIEW purse.booked_credit AS
SELECT * FROM (
  SELECT credit_id AS id, user_id, asset, credit_remaining AS remaining, credit_expires_at AS expires_at,
         coalesce(purse_credit_serial, 0) AS serial, coalesce(purse_credit_priority, 50) AS priority
  FROM purse.wallet
  UNION ALL
  SELECT id, user_id, asset, remaining, expires_at, purse_serial, purse_priority FROM purse.later_credit) c
WHERE expires_at IS NOT NULL;
COMMENT ON VIEW purse.booked_credit IS 'Internal: the points of grants that are free, as booked.';

CREATE OR REPLACE VIEW purse.booked_order AS
SELECT id, user_id, asset, amount, refunded, state, expires_at,
       state = 'held' AND expires_at <= (SELECT now FROM purse.clock) AS lapsed
FROM purse.order_state;
COMMENT ON VIEW purse.booked_order IS 'Internal: purse.order_state, and whether a row is a hold that has lapsed unbooked.';

-- Points that a hold releases go back to its grants, and may undo a claw-back, whose points go back to theirs.
-- The LIMIT drops no row. It makes the planner expect one grant, not ten, and so spares short queries its compiler.
CREATE OR REPLACE VIEW purse.due_row AS
SELECT expires_at AS due_at, user_id, asset, purse.as_row('free', l) AS whole FROM purse.later_credit l
UNION ALL
SELECT starts_at, user_id, asset, purse.as_row('a_grant', r) FROM purse.credit_record r WHERE pending > 0
UNION ALL
SELECT renews_at, user_id, asset, purse.as_row('allowance', a) FROM purse.allowance a
UNION ALL
SELECT '-infinity'::timestamptz, user_id, asset, purse.as_row('debt', d) FROM purse.debt d WHERE owed > 0
UNION ALL
SELECT '-infinity'::timestamptz, user_id, asset, purse.as_row('debt', d) FROM purse.debt d WHERE owner = 'claw_back'
UNION ALL
SELECT expires_at, user_id, asset, purse.as_row('hold', o) FROM purse.order_state o WHERE state = 'held'
UNION ALL
SELECT o.due_at, o.user_id, o.asset, listed.whole
FROM (SELECT expires_at AS due_at, user_id, asset, credit_ids, purse_serials FROM purse.order_state WHERE state = 'held'
      UNION ALL
      SELECT '-infinity'::timestamptz, user_id, asset, credit_ids, purse_serials FROM purse.debt WHERE owner = 'claw_back') o
CROSS JOIN LATERAL (SELECT unnest(o.credit_ids), unnest(o.purse_serials) LIMIT cardinality(o.credit_ids)) AS share (id, serial)
JOIN LATERAL (
  SELECT DISTINCT ON (r.user_id) purse.as_row('a_grant', r) AS whole, r.user_id
  FROM purse.credit_record r WHERE r.user_id = o.user_id AND r.id = share.id AND r.serial = coalesce(share.serial, 0)
) listed ON listed.user_id = o.user_id;
COMMENT ON VIEW purse.due_row IS 'Internal: the rows that purse.advance needs to take a wallet as far as due_at.';

-- 0.2.0 kept no row for debt. purse.advance works it out from all of such a wallet's holds, and has free grants repay
-- it at once.
CREATE OR REPLACE VIEW purse.booked_wallet AS
SELECT purse.as_row('wallet', w) AS whole, user_id, asset, balance, held, expiring, version, frozen,
       coalesce(purse_overdraft, 0) AS overdraft, purse_limits AS limits, purse_next_period AS next_period,
       expiring > 0 OR held > 0 OR purse_pending > 0 OR purse_next_period IS NOT NULL AS may_have_grants,
       credit_id, coalesce(purse_credit_serial, 0) AS credit_serial, credit_remaining, credit_expires_at,
       balance - held < expiring AND coalesce(purse_debt, purse_undrawn) IS NULL AS older_debt,
       CASE WHEN expiring > 0 AND balance - held < expiring AND coalesce(purse_debt, purse_undrawn) IS NULL THEN '-infinity'
            ELSE least(credit_expires_at, purse_next_expiry, purse_next_start, purse_next_period, next_hold_expiry) END AS due_at,
       purse.may_be_hot(purse_heat) AS may_be_hot
FROM purse.wallet w;
COMMENT ON VIEW purse.booked_wallet IS 'Internal: purse.wallet, and a time before which nothing is due.';

-- BETWEEN, here and below, makes the planner expect few rows to be due. It would otherwise spend longer compiling a sum
-- over all wallets than running it. The join on asset drops nothing, but without it the planner expects 200 rows.
CREATE OR REPLACE VIEW purse.wallet_now AS
SELECT w.user_id, w.asset, w.expiring, w.credit_id, w.credit_remaining, w.credit_expires_at, w.may_have_grants, w.due_at,
       now, later.balance, later.held, later.entries, later.moved, later.changed_grants, later.changed_allowances
FROM purse.booked_wallet w
CROSS JOIN purse.clock
LEFT JOIN LATERAL (
  SELECT p.user_id, max(p.asset) AS asset,
         array_agg((whole).free) FILTER (WHERE (whole).free.id IS NOT NULL) AS free,
         array_agg((whole).a_grant) FILTER (WHERE (whole).a_grant.id IS NOT NULL) AS grants,
         array_agg((whole).hold) FILTER (WHERE (whole).hold.id IS NOT NULL) AS holds,
         array_agg((whole).debt) FILTER (WHERE (whole).debt.version IS NOT NULL) AS debts,
         array_agg((whole).allowance) FILTER (WHERE (whole).allowance.name IS NOT NULL) AS allowances
  FROM purse.due_row p
  WHERE w.due_at <= now AND p.user_id = w.user_id AND p.asset = w.asset
    AND p.due_at BETWEEN '-infinity' AND CASE WHEN w.older_debt THEN 'infinity' ELSE now END
  GROUP BY p.user_id) picked ON picked.user_id = w.user_id AND picked.asset = w.asset
LEFT JOIN LATERAL (
  SELECT * FROM purse.advance((w.whole).wallet, picked.free, picked.grants, picked.holds, picked.debts,
                              picked.allowances, now)
  WHERE w.due_at <= now OFFSET 0) later ON true;
COMMENT ON VIEW purse.wallet_now IS
  'Internal: each wallet as booked and, from balance on, what purse.advance makes of it. Those are NULL if nothing is due.';

CREATE OR REPLACE VIEW purse.due_wallet AS
SELECT user_id, asset, now, balance, held, entries, moved, changed_grants, changed_allowances
FROM purse.wallet_now WHERE due_at BETWEEN '-infinity' AND (SELECT now FROM purse.clock);
COMMENT ON VIEW purse.due_wallet IS 'Internal: what purse.advance makes of each wallet whose row says that something is due.';

-- Nothing reads released, but a view cannot lose a column in an update.
CREATE OR REPLACE VIEW purse.due_entry AS
SELECT w.user_id, w.asset, e.kind, e.delta, NULL::bigint AS released, e.created_at
FROM purse.due_wallet w CROSS JOIN unnest(w.entries) e;
COMMENT ON VIEW purse.due_entry IS 'Internal: the entries that time has made and nobody has booked yet.';

CREATE OR REPLACE VIEW purse.due_key AS
SELECT asset, user_id FROM purse.wallet WHERE credit_expires_at BETWEEN '-infinity' AND (SELECT now FROM purse.clock)
UNION
SELECT asset, user_id FROM purse.wallet WHERE purse_next_expiry BETWEEN '-infinity' AND (SELECT now FROM purse.clock)
UNION
SELECT asset, user_id FROM purse.credit_record WHERE pending > 0 AND starts_at <= (SELECT now FROM purse.clock)
UNION
SELECT asset, user_id FROM purse.allowance WHERE renews_at BETWEEN '-infinity' AND (SELECT now FROM purse.clock)
UNION
SELECT asset, user_id FROM purse.booked_order WHERE lapsed;
COMMENT ON VIEW purse.due_key IS 'Internal: the wallets that have something due, found without reading every wallet.';

CREATE OR REPLACE FUNCTION purse.due_wallets() RETURNS TABLE (user_id text, asset text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY SELECT k.user_id, k.asset FROM purse.due_key k ORDER BY 1, 2;
END $$;
COMMENT ON FUNCTION purse.due_wallets IS 'Internal: purse.due_key, for whoever may call purse.maintain.';
