-- Locks wallets, within purse.lock_wait.
--
-- The row lock is the guard. A row that is free costs one statement and no subtransaction. For one that is not, the
-- call first joins the wallet's queue, an advisory lock: lock_timeout starts afresh for each holder of a row, but once
-- for a whole queue. Whoever has the queue has the row or is waiting for it, so the queue adds no deadlock.
--
-- Between one holder and the waiter that is next, the row is free for a moment. A newcomer that took it then would
-- start that waiter's timeout afresh, and so would the next one, without end. So it joins a queue that is in use.
--
-- A call on several wallets works in rounds, as extension/pipeline/locks.h describes, so that it holds nothing for long
-- while it waits. Only the rollback of a subtransaction lets go of a row, so each round is one.

CREATE OR REPLACE FUNCTION purse.may_keep_another() RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  tally constant text := coalesce(current_setting('pg_purse.kept', true), '');
BEGIN
  RETURN CASE WHEN length(tally) < 16 THEN set_config('pg_purse.kept', tally || '.', true) <> '' ELSE false END;
END $$;
COMMENT ON FUNCTION purse.may_keep_another IS
  'Internal: counts a queue or a round. Both take shared memory, so after 16 a transaction just locks rows, in key order.';

CREATE OR REPLACE FUNCTION purse.queue_of(the_user text, the_asset text) RETURNS integer
LANGUAGE sql IMMUTABLE RETURN hashtext(the_user) # hashtext(the_asset || '.');
COMMENT ON FUNCTION purse.queue_of IS 'Internal: the second key of the advisory lock that is a wallet''s queue.';

-- A transaction that has the row must not queue behind those who wait for it. So it lists the queues that it has come
-- to, and gives way only the first time. After about 16 it lists no more, and never gives way.
CREATE OR REPLACE FUNCTION purse.may_skip_queue(queue integer) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  met constant text := coalesce(current_setting('pg_purse.queues', true), '');
BEGIN
  RETURN CASE WHEN length(met) > 160 OR strpos(met, queue::text) > 0 THEN true
              WHEN set_config('pg_purse.queues', met || ' ' || queue::text, true) <> ''
                   AND pg_try_advisory_lock_shared(x'70750004'::integer, queue)
              THEN pg_advisory_unlock_shared(x'70750004'::integer, queue)
              ELSE false END;
END $$;
COMMENT ON FUNCTION purse.may_skip_queue IS 'Internal: whether a call may take a wallet''s row, if that is free, without queueing.';

CREATE OR REPLACE FUNCTION purse.limit_wait(deadline timestamptz, callers interval) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  ours constant interval := greatest(deadline - clock_timestamp(), '1 ms');
BEGIN
  RETURN CASE WHEN set_config('lock_timeout', ceil(1000 * extract(epoch FROM least(ours, callers)))::text, true) <> ''
              THEN callers < ours END;
END $$;
COMMENT ON FUNCTION purse.limit_wait IS 'Internal: sets lock_timeout for the next wait. True if the caller''s own is shorter, and so must raise.';

CREATE OR REPLACE FUNCTION purse.await_wallet(the_user text, the_asset text, may_open boolean, deadline timestamptz)
RETURNS purse.awaited LANGUAGE plpgsql AS $$
DECLARE
  lock_timeout text := current_setting('lock_timeout');
  callers constant interval := nullif(lock_timeout::interval, '0');
  began constant timestamptz := clock_timestamp();
  is_there constant boolean := EXISTS (SELECT FROM purse.wallet w WHERE w.user_id = the_user AND w.asset = the_asset);
  awaits_row boolean;
  callers_is_shorter boolean;
  opened boolean;
  locked purse.wallet;
BEGIN
  IF NOT is_there AND NOT may_open THEN
    PERFORM purse.raise_if_unseen(the_user, the_asset);
    RETURN NULL;
  ELSIF is_there AND deadline <= began THEN
    RETURN ROW(NULL, NULL, 10)::purse.awaited;
  END IF;

  -- A wait needs a subtransaction. A row that is locked in one and updated outside it gets a multixact, and on a busy
  -- wallet those slow every look-up. So once the call's turn has come, it waits again only if the row is not free.
  FOREACH awaits_row IN ARRAY '{false, true}'::boolean[] LOOP
    BEGIN
      callers_is_shorter := purse.limit_wait(deadline, callers);
      IF awaits_row THEN
        SELECT * INTO locked FROM purse.wallet w WHERE w.user_id = the_user AND w.asset = the_asset FOR NO KEY UPDATE;
      ELSIF NOT is_there THEN
        INSERT INTO purse.wallet (user_id, asset) VALUES (the_user, the_asset) ON CONFLICT ON CONSTRAINT wallet_pkey DO NOTHING
        RETURNING * INTO locked;
        opened := FOUND;
      ELSIF purse.may_keep_another() THEN
        PERFORM pg_advisory_xact_lock(x'70750004'::integer, purse.queue_of(the_user, the_asset));
      END IF;
      lock_timeout := set_config('lock_timeout', lock_timeout, true);  -- far cheaper than PERFORM
    EXCEPTION WHEN lock_not_available THEN
      IF callers_is_shorter THEN
        RAISE;
      END IF;
      RETURN ROW(NULL, NULL, least(greatest(100 * extract(epoch FROM clock_timestamp() - began), 10), 1000))::purse.awaited;
    END;
    EXIT WHEN opened OR awaits_row;
    PERFORM purse.may_skip_queue(purse.queue_of(the_user, the_asset));  -- lists it, if the row is new since the first try
    SELECT * INTO locked FROM purse.wallet w WHERE w.user_id = the_user AND w.asset = the_asset FOR NO KEY UPDATE SKIP LOCKED;
    EXIT WHEN FOUND;
  END LOOP;
  RETURN CASE WHEN opened THEN ROW(locked, true, NULL)::purse.awaited
              WHEN purse.note_contention(purse.queue_of(the_user, the_asset),
                                         (1e6 * date_part('epoch', clock_timestamp() - began))::bigint, is_stale => false) <> ''
              THEN ROW(locked, false, NULL)::purse.awaited END;
END $$;
COMMENT ON FUNCTION purse.await_wallet IS 'Internal: for a wallet that could not be locked at once: waits for it, opens it, or finds it missing.';

CREATE OR REPLACE FUNCTION purse.lock_account(the_user text, the_asset text, may_open boolean, deadline timestamptz DEFAULT NULL)
RETURNS purse.account LANGUAGE plpgsql AS $$
DECLARE
  locked purse.wallet;
  awaited purse.awaited;
  a purse.account;
BEGIN
  SELECT * INTO locked FROM purse.wallet w WHERE w.user_id = the_user AND w.asset = the_asset
    AND purse.may_skip_queue(purse.queue_of(the_user, the_asset)) FOR NO KEY UPDATE SKIP LOCKED;
  IF FOUND THEN
    RETURN purse.account_of(locked);
  END IF;
  awaited := purse.await_wallet(the_user, the_asset, may_open, coalesce(deadline, clock_timestamp() + purse.lock_wait()));
  locked := awaited.locked;
  IF locked.user_id IS NOT NULL THEN
    a := purse.account_of(locked);
    a.opened := awaited.opened;
  ELSIF awaited.retry_after_ms IS NOT NULL THEN
    a.retry_after_ms := awaited.retry_after_ms;
  END IF;
  RETURN a;
END $$;
COMMENT ON FUNCTION purse.lock_account IS 'Internal: locks one wallet.';

CREATE OR REPLACE FUNCTION purse.lock_accounts(users text[], assets text[], is_batch boolean, deadline timestamptz)
RETURNS purse.account[] LANGUAGE plpgsql AS $$
DECLARE
  wallets constant integer := cardinality(users);
  in_key_order constant integer[] := ARRAY(
    SELECT w.n::integer FROM unnest(users, assets) WITH ORDINALITY AS w (user_id, asset, n) ORDER BY w.user_id, w.asset);
  lock_wait constant interval := purse.lock_wait();
  accounts purse.account[] := array_fill(NULL::purse.account, ARRAY[wallets]);
  come integer := 0;  -- how far round the circle
  patience interval := interval '0';
  next_patience interval := interval '10 ms';
  has_grace boolean := is_batch;
  holding boolean;
  i integer;
  a purse.account;
BEGIN
  deadline := coalesce(deadline, clock_timestamp() + lock_wait);
  IF wallets < 2 OR NOT purse.may_keep_another() THEN
    FOREACH i IN ARRAY in_key_order LOOP
      accounts[i] := purse.lock_account(users[i], assets[i], false, deadline);
    END LOOP;
    RETURN accounts;
  END IF;
  LOOP
    holding := false;
    BEGIN
      FOR n IN come .. come + wallets - 1 LOOP
        i := in_key_order[n % wallets + 1];
        CONTINUE WHEN (accounts[i]).retry_after_ms IS NOT NULL;
        a := purse.lock_account(users[i], assets[i], false,
                                least(deadline, CASE WHEN holding THEN clock_timestamp() + patience END));
        IF a.retry_after_ms IS NOT NULL AND holding AND clock_timestamp() < deadline THEN
          come := n;
          RAISE SQLSTATE 'PUUND';
        END IF;
        accounts[i] := a;
        IF a.retry_after_ms IS NULL THEN
          holding := true;
        ELSIF NOT is_batch THEN
          RAISE SQLSTATE 'PUUND';
        ELSIF has_grace THEN
          -- A stuck wallet has used up the time. The rest get a little more, lest a passing order make them busy too.
          deadline := clock_timestamp() + lock_wait / 10;
          has_grace := false;
        END IF;
      END LOOP;
      EXIT;
    EXCEPTION WHEN SQLSTATE 'PUUND' THEN
      IF (accounts[i]).retry_after_ms IS NOT NULL THEN
        RETURN ARRAY[a];
      END IF;
    END;
    IF patience > '0' THEN
      patience := '0';
    ELSIF come >= wallets THEN
      come := 0;
      patience := least(next_patience, lock_wait / 10);
      next_patience := 4 * patience;
    END IF;
  END LOOP;
  RETURN accounts;
END $$;
COMMENT ON FUNCTION purse.lock_accounts IS
  'Internal: locks several wallets, and returns their accounts in the same order. Only a batch goes on past a busy one.';

CREATE OR REPLACE FUNCTION purse.hold_consumers(deadline timestamptz DEFAULT NULL) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  lock_timeout text;
  callers_is_shorter boolean;
BEGIN
  IF deadline IS NULL THEN
    LOCK purse.consumer IN ROW SHARE MODE NOWAIT;
  ELSE
    lock_timeout := current_setting('lock_timeout');
    callers_is_shorter := purse.limit_wait(deadline, nullif(lock_timeout::interval, '0'));
    LOCK purse.consumer IN ROW SHARE MODE;
    PERFORM set_config('lock_timeout', lock_timeout, true);
  END IF;
  IF purse.keeps_one_snapshot() THEN
    INSERT INTO purse.consumer_change DEFAULT VALUES ON CONFLICT DO NOTHING;  -- see snapshots.sql
  END IF;
  RETURN true;
EXCEPTION WHEN lock_not_available THEN
  IF callers_is_shorter THEN
    RAISE;
  END IF;
  RETURN false;
END $$;
COMMENT ON FUNCTION purse.hold_consumers IS
  'Internal: keeps the consumers as they are until the transaction ends. False if that cannot be had by the deadline, or at once.';

CREATE OR REPLACE FUNCTION purse.lock_for_writing(users text[], assets text[], may_open boolean, is_batch boolean)
RETURNS purse.account[] LANGUAGE plpgsql AS $$
DECLARE
  deadline timestamptz;
  busy purse.account;
BEGIN
  IF NOT purse.hold_consumers() THEN
    deadline := clock_timestamp() + purse.lock_wait();
    IF NOT purse.hold_consumers(deadline) THEN
      busy.retry_after_ms := 10;
      RETURN array_fill(busy, ARRAY[cardinality(users)]);
    END IF;
  END IF;
  IF cardinality(users) = 1 THEN
    RETURN ARRAY[purse.lock_account(users[1], assets[1], may_open, deadline)];
  END IF;
  RETURN purse.lock_accounts(users, assets, is_batch, deadline);
END $$;
COMMENT ON FUNCTION purse.lock_for_writing IS 'Internal: takes all that a call needs to write entries to these wallets.';
