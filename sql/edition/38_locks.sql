-- Locks wallets, within purse.lock_wait.
--
-- The row lock is the guard, and a call takes its rows in key order. A row that is free costs one statement and no
-- subtransaction. For one that is not, the call first joins the wallet's queue, an advisory lock: lock_timeout starts
-- afresh for each holder of a row, but once for a whole queue. Whoever has the queue has the row or is waiting for it,
-- so the queue adds no deadlock. A transaction joins at most eight, to keep the shared lock table small.

CREATE OR REPLACE FUNCTION purse.limit_wait(deadline timestamptz, callers interval) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  ours constant interval := greatest(deadline - clock_timestamp(), '1 ms');
BEGIN
  PERFORM set_config('lock_timeout', ceil(1000 * extract(epoch FROM least(ours, callers)))::text, true);
  RETURN callers < ours;
END $$;
COMMENT ON FUNCTION purse.limit_wait IS 'Internal: sets lock_timeout for the next wait. True if the caller''s own is shorter, and so must raise.';

CREATE OR REPLACE FUNCTION purse.await_wallet(the_user text, the_asset text, may_open boolean, deadline timestamptz)
RETURNS purse.account LANGUAGE plpgsql AS $$
DECLARE
  lock_timeout constant text := current_setting('lock_timeout');
  callers constant interval := nullif(lock_timeout::interval, '0');
  queues constant text := coalesce(current_setting('pg_purse.queues', true), '');
  began constant timestamptz := clock_timestamp();
  is_there constant boolean := EXISTS (SELECT FROM purse.wallet w WHERE w.user_id = the_user AND w.asset = the_asset);
  callers_is_shorter boolean;
  opened boolean := false;
  locked purse.wallet;
  a purse.account;
BEGIN
  IF NOT is_there AND NOT may_open THEN
    PERFORM purse.raise_if_unseen(the_user, the_asset);
    RETURN NULL;
  ELSIF is_there AND deadline <= began THEN
    a.retry_after_ms := 10;
    RETURN a;
  END IF;

  BEGIN
    callers_is_shorter := purse.limit_wait(deadline, callers);
    IF NOT is_there THEN
      INSERT INTO purse.wallet (user_id, asset) VALUES (the_user, the_asset) ON CONFLICT ON CONSTRAINT wallet_pkey DO NOTHING
      RETURNING * INTO locked;
      opened := FOUND;
    ELSIF length(queues) < 8 THEN
      PERFORM set_config('pg_purse.queues', queues || '.', true),
              pg_advisory_xact_lock(x'70750004'::integer, hashtext(the_user) # hashtext(the_asset || '.'));
    END IF;
    IF NOT opened THEN
      callers_is_shorter := purse.limit_wait(deadline, callers);
      SELECT * INTO locked FROM purse.wallet w WHERE w.user_id = the_user AND w.asset = the_asset FOR NO KEY UPDATE;
    END IF;
    PERFORM set_config('lock_timeout', lock_timeout, true);
  EXCEPTION WHEN lock_not_available THEN
    IF callers_is_shorter THEN
      RAISE;
    END IF;
    a.retry_after_ms := least(greatest(100 * extract(epoch FROM clock_timestamp() - began), 10), 1000);
    RETURN a;
  END;
  a := purse.account_of(locked);
  a.opened := opened;
  RETURN a;
END $$;
COMMENT ON FUNCTION purse.await_wallet IS 'Internal: for a wallet that could not be locked at once: waits for it, opens it, or finds it missing.';

CREATE OR REPLACE FUNCTION purse.lock_accounts(
  users text[], assets text[], may_open boolean DEFAULT false, is_batch boolean DEFAULT false)
RETURNS purse.account[] LANGUAGE plpgsql AS $$
DECLARE
  accounts purse.account[] := array_fill(NULL::purse.account, ARRAY[cardinality(users)]);
  turns integer[] := '{1}'::integer[];
  deadline timestamptz;
  gave_grace boolean := NOT is_batch;
  i integer;
  locked purse.wallet;
  a purse.account;
BEGIN
  IF cardinality(users) <> 1 THEN
    turns := ARRAY(SELECT w.n FROM unnest(users, assets) WITH ORDINALITY AS w (user_id, asset, n)
                   ORDER BY w.user_id COLLATE "C", w.asset COLLATE "C");
  END IF;
  FOREACH i IN ARRAY turns LOOP
    SELECT * INTO locked FROM purse.wallet w WHERE w.user_id = users[i] AND w.asset = assets[i] FOR NO KEY UPDATE SKIP LOCKED;
    IF FOUND THEN
      accounts[i] := purse.account_of(locked);
      CONTINUE;
    END IF;
    deadline := coalesce(deadline, clock_timestamp() + purse.lock_wait());
    a := purse.await_wallet(users[i], assets[i], may_open, deadline);
    accounts[i] := a;
    -- A stuck wallet has used up the batch's time. The rest get a little more, lest a passing order make them busy too.
    IF a.retry_after_ms IS NOT NULL AND NOT gave_grace THEN
      deadline := clock_timestamp() + purse.lock_wait() / 10;
      gave_grace := true;
    END IF;
  END LOOP;
  RETURN accounts;
END $$;
COMMENT ON FUNCTION purse.lock_accounts IS 'Internal: an account for each of these wallets, in their order. All share one deadline.';
