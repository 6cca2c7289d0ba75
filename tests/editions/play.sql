-- Makes :calls seeded calls in a sandbox, and prints each with its answer. Every so often it prints the books too.
--
-- The clock moves in whole hours, holds lapse at a quarter past, and grants and periods start and end at half past. So
-- a run that takes under 15 minutes is the same at any speed. Ids start at 7000000000, so that the caller can tell them.
--
-- The user "big" deals in sums near the largest. The wallet of "old" is now and then put as 0.2.0 could have left it.
SET timezone = 'UTC';
SET client_min_messages = warning;
CREATE TEMP TABLE said (n serial, line text);

CREATE FUNCTION pg_temp.upto(most integer) RETURNS integer RETURN floor(random() * (most + 1));
CREATE FUNCTION pg_temp.one_of(VARIADIC choices text[]) RETURNS text RETURN choices[1 + pg_temp.upto(cardinality(choices) - 1)];
CREATE FUNCTION pg_temp.someone() RETURNS text
RETURN CASE WHEN random() < 0.04 THEN 'nobody' ELSE pg_temp.one_of('ann', 'ann', 'bob', 'bob', 'cy', 'cy', 'big', 'old') END;
CREATE FUNCTION pg_temp.sum_for(who text, amount integer) RETURNS bigint
RETURN CASE WHEN who ~ 'big' AND random() < 0.6 THEN 9223372036854775807 / (1 + pg_temp.upto(2)) - pg_temp.upto(1) ELSE amount END;
CREATE FUNCTION pg_temp.half_past(hours integer) RETURNS timestamptz
RETURN date_trunc('hour', purse.now()) + hours * interval '1 hour' + '30 min';

-- The user and id of one of the last entries of these kinds, as two arguments; now and then, of any kind.
CREATE FUNCTION pg_temp.recent(VARIADIC kinds text[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  any_kind constant boolean := random() < 0.08;
  back constant integer := pg_temp.upto(3);
BEGIN
  RETURN coalesce((SELECT format('%L, %s', user_id, coalesce(order_id, id)) FROM purse.journal
                   WHERE (any_kind OR kind = ANY (kinds)) AND (idem_key IS NOT NULL OR kind = 'transfer_in')
                   ORDER BY created_at DESC, user_id, version DESC OFFSET back LIMIT 1), $q$'ann', 1$q$);
END $$;

-- The same for one of the last open holds, or for the first grant that it has.
CREATE FUNCTION pg_temp.open_hold(its_grant boolean) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  back constant integer := pg_temp.upto(2);
  holds constant text[] := ARRAY(
    SELECT format('%L, %s', user_id, CASE WHEN its_grant THEN credit_ids[1] ELSE id END) FROM purse.order_state
    WHERE state = 'held' AND expires_at > purse.now() AND (credit_ids[1] > 0 OR NOT its_grant) ORDER BY id DESC);
BEGIN
  RETURN holds[least(1 + back, cardinality(holds))];
END $$;

-- No debt has an owner, no hold an undrawn part, and the balance may lack what free grants have not repaid.
CREATE FUNCTION pg_temp.as_0_2_left_it(lacking integer) RETURNS void LANGUAGE sql BEGIN ATOMIC
  DELETE FROM purse.debt WHERE user_id = 'old';
  UPDATE purse.order_state SET purse_undrawn = NULL WHERE user_id = 'old';
  UPDATE purse.wallet SET balance = balance - lacking, purse_shortfall = nullif(greatest(held - balance + lacking, 0), 0),
                          purse_debt = NULL, purse_undrawn = NULL, purse_last_claw_back = NULL
  WHERE user_id = 'old';
END;

CREATE FUNCTION pg_temp.new_call(n integer) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  who constant text := pg_temp.someone();
  whom constant text := pg_temp.one_of(VARIADIC array_remove('{ann,bob,cy,ann,bob,cy,nobody}'::text[], who));
  key constant text := 'k' || CASE WHEN random() < 0.03 THEN pg_temp.upto(n) ELSE n END;
  amount constant integer := CASE WHEN random() < 0.08 THEN 700 ELSE pg_temp.upto(60) END;
  or_all constant text := pg_temp.one_of('', ', ' || amount / 2, ', ' || amount / 4);
  the_asset constant text := CASE WHEN random() < 0.05 THEN 'miles' END;
  ref constant text := pg_temp.one_of(NULL, NULL, NULL, NULL, NULL, 'A', 'B', 'R' || n / 20);
  sum constant bigint := pg_temp.sum_for(who, amount);
  details constant jsonb := pg_temp.one_of(NULL, n::text, '{"member": "m"}', '{"member": 7, "key": "k"}');
  expiry constant timestamptz := CASE WHEN random() < 0.7 THEN pg_temp.half_past(pg_temp.upto(7) - 1) END;
  start constant timestamptz := CASE WHEN random() < 0.3 THEN pg_temp.half_past(pg_temp.upto(3) - 1) END;
  ttl constant text := pg_temp.upto(3) || ' hours 15 min';
  hold constant text := coalesce(CASE WHEN random() < 0.7 THEN pg_temp.open_hold(false) END, pg_temp.recent('hold'));
  credit constant text := coalesce(CASE WHEN random() < 0.5 THEN pg_temp.open_hold(true) END,
                                   pg_temp.recent('credit', 'pending', 'transfer_in', 'allowance'));
  subscriber constant text := regexp_replace(who, 'nobody|old', 'cy');
  plan constant text := pg_temp.one_of('plan', 'plan', 'extra');
  anchor constant timestamptz := pg_temp.half_past(pg_temp.upto(60) - 50);
  zone constant text := pg_temp.one_of(NULL, 'Europe/London', 'America/Santiago');
BEGIN
  RETURN CASE pg_temp.one_of('order', 'order', 'order', 'batch', 'bill', 'credit', 'credit', 'grant', 'grant', 'grant',
                             'hold', 'hold', 'hold', 'hold', 'hold', 'hold', 'renew', 'renew', 'capture', 'finish', 'void',
                             'refund', 'refund', 'refund', 'revoke', 'revoke', 'revoke', 'adjust', 'correct', 'redate', 'allowance',
                             'limit', 'transfer', 'pay', 'unpay', 'wallet', 'wallet', 'clock', 'clock')
    WHEN 'order' THEN format('place_order(%L, %s, %L, %L, %L, %L, %L, %L)', who, sum, key, 'h', the_asset, details, ref,
                             CASE WHEN random() < 0.15 THEN (SELECT max(version) FROM purse.wallets WHERE user_id = who) - n % 2 END)
    WHEN 'bill' THEN format('bill_usage(%L, %s, %L, %L, %L, %L, %L)', who, pg_temp.sum_for(who, amount % 100), key, 'h', the_asset, details, ref)
    WHEN 'batch' THEN (
      SELECT format('place_orders(%L::text[], %L, %L, %L, order_refs => %L, all_or_nothing => %L)', array_agg(pg_temp.someone()),
                    array_agg(pg_temp.upto(amount)), array_agg(key || '.' || pg_temp.upto(9)), array_agg('h'::text),
                    array_agg(pg_temp.one_of(NULL, NULL, ref)), random() < 0.5)
      FROM generate_series(1, 4))
    WHEN 'credit' THEN format('credit_wallet(%L, %s, %L, %L, %L, %L)', replace(who, 'nobody', 'ann'),
                              pg_temp.sum_for(who, 2 * amount), key, the_asset, details, CASE WHEN n % 3 = 0 THEN expiry END)
    WHEN 'grant' THEN format('grant_credit(%L, %s, %L, %L, %L, %L, %s, %L, %L)', replace(who, 'nobody', 'bob'),
                             pg_temp.sum_for(who, amount % 100), key, the_asset, details, pg_temp.one_of(NULL, 'paid', 'promo'),
                             pg_temp.one_of('10', '50', 'NULL', '90'), start, expiry)
    WHEN 'hold' THEN format('hold_order(%L, %s, %L, %L, %L, %L, %L, %L)', who, sum, key, 'h', ttl, the_asset, details, ref)
    WHEN 'renew' THEN format('renew_hold(%s, %s, %L, %L, %L)', hold, pg_temp.sum_for(hold, amount), key, ttl, details)
    WHEN 'capture' THEN format('capture_order(%s, %L%s)', hold, key, or_all)
    WHEN 'finish' THEN format('finish_order(%s, %s, %L, %L)', hold, pg_temp.sum_for(hold, amount % 150), key, details)
    WHEN 'void' THEN format('void_order(%s, %L)', hold, key)
    WHEN 'refund' THEN format('refund_order(%s, %L%s, details => %L)', pg_temp.recent('order', 'capture'), key, or_all, details)
    WHEN 'revoke' THEN format('revoke_credit(%s, %s, %L, %L, %L)', credit, pg_temp.sum_for(credit, amount), key,
                              random() < 0.5, details)
    WHEN 'adjust' THEN format('purse.adjust_wallet(%L, %s, %L, %L, %L)', who, 30 - amount, key, 'why', the_asset)
    WHEN 'correct' THEN replace(format('purse.adjust_wallet(%s)', credit), ', ',
                                format(', %s, %L, %L, credit_id => ', -amount, key, 'why'))
    WHEN 'redate' THEN format(pg_temp.one_of('redate_credit(%1$s, %3$L, %4$L)', 'redate_category(%2$s, %3$L, %4$L)'), credit,
                              format('%L, %L', who, pg_temp.one_of('promo', 'plan')), coalesce(expiry, 'infinity'), key)
    WHEN 'allowance' THEN format('set_allowance(%L, %L, %s, %L, %L, %L, %L, %L, %s, NULL, %s, %L)', subscriber, plan,
      CASE WHEN random() < 0.2 THEN 0 ELSE pg_temp.sum_for(who, amount % 100) END, key, the_asset,
      pg_temp.one_of('1 day', '1 day', '1 day', '7 days', '1 month', NULL, '36 hours'),
      -- Left out, the anchor would be now, but for an allowance that is running.
      CASE WHEN random() < 0.5 OR NOT EXISTS (
        SELECT FROM purse.allowance a WHERE (a.user_id, a.asset, a.name) = (subscriber, coalesce(the_asset, 'points'), plan)
                                        AND a.running_until > purse.now()) THEN anchor END,
      zone, pg_temp.one_of('NULL', '0', '25', '130', '99999999'), pg_temp.one_of('10', '50'),
      CASE WHEN random() < 0.4 THEN pg_temp.half_past(pg_temp.upto(99) - 5) END)
    WHEN 'limit' THEN CASE WHEN random() < 0.4 THEN format('purse.remove_limit(%L, %L)', who, plan) ELSE
      format('purse.set_limit(%L, %L, %s, NULL, %L, %L, %L%s)', who, plan, 5 * amount, pg_temp.one_of('3 hours', '1 day', '1 month'),
             anchor, zone, pg_temp.one_of('', $q$, 'member', 'm'$q$, $q$, 'member', '7'$q$, $q$, 'key', 'k'$q$)) END
    WHEN 'transfer' THEN format('transfer_funds(%L, %L, %s, %L, %L, %L)', who, whom, amount, key, the_asset, details)
    WHEN 'pay' THEN format('pay_order(%L, %L::text[], %L, %L, %L, %L, %L, %L)', who, ARRAY[whom, 'fees'],
                           ARRAY[amount, pg_temp.upto(3)], key, 'h', the_asset, details, ref)
    WHEN 'unpay' THEN format('refund_payment(%s, %L::text[], %L, %L, %L)', pg_temp.recent('payment'), ARRAY[whom, 'fees'],
                             ARRAY[amount / 4, pg_temp.upto(1)], key, details)
    WHEN 'wallet' THEN format(pg_temp.one_of('purse.freeze_wallet(%L)', 'purse.unfreeze_wallet(%L)', 'get_wallet(%L)',
                                             'lock_wallet(%L)', 'purse.allow_overdraft(%L, %s)', 'purse.allow_overdraft(%L, %s)',
                                             'purse.book_expiries(%L, NULL)', 'pg_temp.as_0_2_left_it((%2$s %% 20)::integer)'), who, sum)
    WHEN 'clock' THEN format('purse.advance_clock(%L), (SELECT count(*) FROM purse.wallets w, purse.unfreeze_wallet(w.user_id)) n',
                             CASE WHEN random() < 0.8 THEN '1 hour' ELSE pg_temp.one_of('9 hours', '26 hours', '4 days', '33 days') END)
  END;
END $$;

-- The editions may state a row on different entries, and purse.reconcile compares it with the row that is stored.
-- Rows are sorted by all but their ids and times, and then by those, which rise alike within a wallet.
CREATE FUNCTION pg_temp.say_rows(VARIADIC relations text[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  relation text;
BEGIN
  FOREACH relation IN ARRAY relations LOOP
    EXECUTE format($q$
      INSERT INTO said (line)
      SELECT %L || ' ' || line
      FROM (SELECT regexp_replace((to_jsonb(r) - '{hot, purse_heat, last_position, purse_rows}'::text[])::text, '(T\d\d):[\d:.+]+', '\1', 'g') FROM %s r) r (line)
      ORDER BY regexp_replace(line, '7\d{9}', '', 'g') COLLATE "C", line COLLATE "C"$q$, relation, relation);
  END LOOP;
END $$;

CREATE PROCEDURE pg_temp.play(how_many integer) LANGUAGE plpgsql AS $$
DECLARE
  calls text[];
  answer text;
BEGIN
  FOR n IN 1 .. how_many LOOP
    calls[n] := CASE WHEN n > 1 AND random() < 0.06 THEN calls[1 + pg_temp.upto(n - 2)] ELSE pg_temp.new_call(n) END;
    BEGIN
      EXECUTE format('SELECT string_agg(r::text, '' '') FROM (SELECT * FROM %s) r', calls[n]) INTO answer;
    EXCEPTION WHEN data_exception THEN
      answer := SQLSTATE || ' ' || SQLERRM;
    END;
    answer := regexp_replace(answer, '(,[tf]),[tf]\)$', '\1)');  -- the editions count a wallet's calls differently
    INSERT INTO said (line) VALUES (format('%s -> %s', calls[n], answer));
    IF n % 10 = 0 THEN
      PERFORM pg_temp.say_rows('(SELECT * FROM purse.debt WHERE owed > 0)');
    END IF;
    IF n % 100 = 0 THEN
      PERFORM pg_temp.say_rows('purse.wallets', 'purse.credits', 'purse.grants', 'purse.allowances', 'purse.limits', 'purse.wallet',
                               'purse.later_credit', 'purse.debt', 'purse.allowance', 'purse.spending_limit');
    END IF;
    COMMIT;
  END LOOP;
END $$;

DO $$ BEGIN
  PERFORM purse.start_sandbox(), purse.subscribe('watcher'), setval('purse.entry_id', 7000000000);
  PERFORM purse.advance_clock('2100-01-01' - purse.now());
  PERFORM purse.open_wallet('fees'::text);
END $$;
SET seed = :seed;
CALL pg_temp.play(:calls);
DO $$ BEGIN
  PERFORM pg_temp.say_rows('purse.journal', 'purse.orders', 'purse.requests', 'purse.allocations', 'purse.overdrafts',
                           'purse.entry', 'purse.order_state', 'purse.order_ref', 'purse.credit_record', 'purse.reconcile()');
END $$;
SELECT line FROM said ORDER BY n;
SELECT 'event', user_id, asset, version FROM purse.poll_events('watcher', 10000) WITH ORDINALITY ORDER BY user_id, asset, ordinality;
SELECT format('declared %s (%s) %s', replace(oid::regproc::text, 'public.', ''), pg_get_function_arguments(oid), pg_get_function_result(oid)) FROM pg_proc
WHERE prorettype IN ('purse.receipt'::regtype, 'purse.wallets'::regtype) AND proname = ANY (purse.level_names('admin')::name[])
ORDER BY proname, pg_get_function_arguments(oid);
