-- A wallet without grants, debt, payments, allowances or limits pays nothing for them: no verb reads or writes a row of theirs.
\ir ../lib/begin.sql

-- 'entry 1, wallet 1': the rows that the call inserts, updates or deletes, by table. A table of those that it only
-- reads shows with 0.
CREATE FUNCTION pg_temp.rows_written(call text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  so_far constant text := $q$
    SELECT jsonb_object_agg(relname, ARRAY[n_tup_ins + n_tup_upd + n_tup_del, seq_scan + coalesce(idx_scan, 0)])
    FROM pg_stat_xact_user_tables WHERE schemaname = 'purse'$q$;
  before jsonb;
  after jsonb;
BEGIN
  EXECUTE so_far INTO before;
  EXECUTE format('SELECT purse.require_ok(%s)', call);
  EXECUTE so_far INTO after;
  RETURN (SELECT string_agg(name || ' ' || written, ', ' ORDER BY name)
          FROM jsonb_object_keys(after) AS name,
               LATERAL (SELECT (after -> name -> 0)::int - (before -> name -> 0)::int AS written,
                               (after -> name -> 1)::int - (before -> name -> 1)::int AS scans) AS change
          WHERE written > 0 OR (scans > 0 AND name IN ('credit_record', 'later_credit', 'debt', 'allowance', 'spending_limit')));
END $$;

CALL given($$SELECT credit_wallet('ann', 100, 'fund'), purse.open_wallet('bob');
             SELECT hold_order('ann', 5, 'held-' || n, 'h') FROM generate_series(1, 2) n$$);

SELECT is(pg_temp.rows_written(call), written, split_part(call, '(', 1) || ' writes only ' || written)
FROM (VALUES
  ($$credit_wallet('ann', 5, 'credit')$$, 'entry 1, wallet 1'),
  ($$place_order('ann', 5, 'order', 'h')$$, 'entry 1, wallet 1'),
  ($$place_order('ann', 5, 'with-ref', 'h', order_ref => 'A')$$, 'entry 1, order_ref 1, wallet 1'),
  ($$place_orders(ARRAY['ann', 'ann'], '{1,1}', '{b1,b2}', '{h,h}')$$, 'entry 2, wallet 1'),
  ($$refund_order('ann', id_of('order'), 'refund')$$, 'entry 1, order_state 1, wallet 1'),
  ($$hold_order('ann', 5, 'hold', 'h')$$, 'entry 1, order_state 1, wallet 1'),
  ($$renew_hold('ann', id_of('hold'), 6, 'renew')$$, 'entry 1, order_state 1, wallet 1'),
  ($$bill_usage('ann', 5, 'bill', 'h')$$, 'entry 1, wallet 1'),
  ($$capture_order('ann', id_of('held-1'), 'capture', 3)$$, 'entry 1, order_state 1, wallet 1'),
  ($$void_order('ann', id_of('held-2'), 'void')$$, 'entry 1, order_state 1, wallet 1'),
  ($$transfer_funds('ann', 'bob', 5, 'transfer')$$, 'entry 2, wallet 2'),
  ($$purse.adjust_wallet('ann', -5, 'adjust', 'why')$$, 'entry 1, wallet 1')) AS plain (call, written);

SELECT is(pg_temp.rows_written($$grant_credit('ann', 10, 'grant')$$), 'credit_record 1, entry 1, wallet 1',
          'a grant has a row of its own');
SELECT is(pg_temp.rows_written($$place_order('ann', 5, 'on-grant', 'h')$$), 'entry 1, wallet 1',
          'but an order that it covers writes no more than a plain one');

\ir ../lib/finish.sql
