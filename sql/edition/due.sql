-- What time does to a wallet: points expire, pending points start, and holds lapse.
--
-- Only an ok call books these. So a call first sees its wallets as the views do, and decides on that; if the answer is
-- ok, it books what is due and decides again. See purse.decide.

CREATE OR REPLACE FUNCTION purse.expire_until(a purse.account, moment timestamptz, most bigint, dated timestamptz DEFAULT NULL)
RETURNS purse.account LANGUAGE plpgsql AS $$
DECLARE
  last_version constant bigint := a.version + most;
  lost purse.portion;
  e purse.entry;
BEGIN
  WHILE a.next_expiry <= moment AND (a.version >= last_version) IS NOT TRUE LOOP
    lost := purse.soonest_credit(a);
    a.next_expiry := lost.expires_at;
    CONTINUE WHEN (lost.expires_at <= moment) IS NOT TRUE;  -- the wallet's row was wrong
    UPDATE purse.credit_record c SET expired = c.expired + lost.amount
    WHERE (c.user_id, c.id, c.serial) = (a.user_id, lost.id, lost.serial);
    e.source_id := lost.id;
    e.created_at := coalesce(dated, lost.expires_at);
    a := purse.save(purse.post(a, e, 'expiry', -lost.amount, ARRAY[lost]));
  END LOOP;
  RETURN a;
END $$;
COMMENT ON FUNCTION purse.expire_until IS 'Internal: books the expiry of free points up to that moment: all, or at most so many.';

CREATE OR REPLACE FUNCTION purse.settle(a purse.account) RETURNS purse.account
LANGUAGE plpgsql AS $$
DECLARE
  moment constant timestamptz := (a.entry).created_at;
BEGIN
  a := purse.save(a);
  RETURN CASE WHEN a.next_expiry <= moment THEN purse.expire_until(a, moment, NULL, moment) ELSE a END;
END $$;
COMMENT ON FUNCTION purse.settle IS 'Internal: saves a movement, and expires the points that it brought back after their date.';

CREATE OR REPLACE FUNCTION purse.catch_up(a purse.account, most bigint DEFAULT NULL) RETURNS purse.account
LANGUAGE plpgsql AS $$
DECLARE
  last_version constant bigint := a.version + most;
  booked_version constant bigint := a.version;
  starting purse.credit_record;
  lapsing purse.order_state;
  e purse.entry;
BEGIN
  -- Without what purse.as_of added.
  SELECT w.balance, w.held, coalesce(w.purse_pending, 0) INTO STRICT a.balance, a.held, a.pending
  FROM purse.wallet w WHERE w.user_id = a.user_id AND w.asset = a.asset;
  LOOP
    IF a.next_start <= a.now THEN
      SELECT * INTO starting FROM purse.credit_record c
      WHERE c.user_id = a.user_id AND c.asset = a.asset AND c.pending > 0 AND c.starts_at >= a.next_start
      ORDER BY c.starts_at, c.id LIMIT 1;
      a.next_start := starting.starts_at;
    END IF;
    IF a.next_hold_expiry <= a.now THEN
      SELECT * INTO lapsing FROM purse.order_state o
      WHERE o.user_id = a.user_id AND o.asset = a.asset AND o.state = 'held' AND o.expires_at >= a.next_hold_expiry
      ORDER BY o.expires_at, o.id LIMIT 1;
      a.next_hold_expiry := lapsing.expires_at;
    END IF;

    -- Within one moment: expiries, then starts, then lapses.
    e := NULL;
    e.created_at := least(a.next_start, a.next_hold_expiry);
    a := purse.expire_until(a, least(e.created_at, a.now), last_version - a.version);
    EXIT WHEN a.version >= last_version OR NOT purse.has_anything_due(a);
    IF e.created_at = a.next_start THEN
      e.source_id := starting.id;
      a.pending := a.pending - starting.pending;
      a := purse.post(a, e, 'credit', starting.pending, ARRAY[
        (starting.priority, starting.expires_at, starting.serial, starting.id, starting.pending)::purse.portion]);
      starting.pending := 0;
      a.records := ARRAY[starting];
    ELSE
      a := purse.release_hold(a, e, lapsing, 'expired');
    END IF;
    a := purse.settle(a);
  END LOOP;
  IF a.version > booked_version THEN
    PERFORM purse.write_wallet(a);
  END IF;
  RETURN a;
END $$;
COMMENT ON FUNCTION purse.catch_up IS 'Internal: books what is due, in the order in which it happened: all, or about so many entries.';

CREATE OR REPLACE FUNCTION purse.most_due() RETURNS bigint
LANGUAGE sql IMMUTABLE RETURN 400;
COMMENT ON FUNCTION purse.most_due IS 'Internal: how many due entries can be booked in about 100 ms.';

-- However much is due, a call books no more than 16 entries for each wallet, and purse.most_due() further ones. A wallet
-- with more gets that much booked and is busy. It gets further with each call, so there is no reason to stay away.
CREATE OR REPLACE FUNCTION purse.as_of(accounts purse.account[], now timestamptz) RETURNS purse.account[]
LANGUAGE plpgsql AS $$
DECLARE
  for_each constant bigint := 16;
  further bigint := purse.most_due();
  a purse.account;
  due record;
BEGIN
  FOR i IN 1 .. cardinality(accounts) LOOP
    a := accounts[i];
    a.now := now;
    IF purse.has_anything_due(a) THEN
      SELECT count(*) AS entries, coalesce(sum(d.delta), 0) AS delta, coalesce(sum(d.released), 0) AS released,
             coalesce(sum(d.delta) FILTER (WHERE d.kind = 'credit'), 0) AS started
      INTO due FROM (SELECT * FROM purse.due_entry d WHERE d.user_id = a.user_id AND d.asset = a.asset AND d.created_at <= a.now
                     LIMIT for_each + further + 1) d;
      IF due.entries > for_each + further THEN
        a := purse.catch_up(a, for_each + further);
        a.retry_after_ms := CASE WHEN purse.has_anything_due(a) THEN 10 END;
      ELSE
        a.balance := a.balance + due.delta;
        a.held := a.held - due.released;
        a.pending := a.pending - due.started;
      END IF;
      further := greatest(further - greatest(due.entries - for_each, 0), 0);
    END IF;
    accounts[i] := a;
  END LOOP;
  RETURN accounts;
END $$;
COMMENT ON FUNCTION purse.as_of IS 'Internal: gives locked accounts the call''s time, and their figures as of then.';
