-- Books what time has done: reads the rows that purse.settle needs, and stores what it makes of them.
--
-- Only an ok call books. Until its answer is known, what is due stays in the account; see purse.decide.

-- A booking may not stop between points and the debt that they repay, so in debt it takes whole moments.
CREATE OR REPLACE FUNCTION purse.round_in_debt(a purse.account, most bigint) RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN least(
    (SELECT c.expires_at FROM purse.later_credit c WHERE c.user_id = a.user_id AND c.asset = a.asset
       AND c.expires_at BETWEEN a.next_expiry AND a.now ORDER BY 1 OFFSET most LIMIT 1),
    (SELECT c.starts_at FROM purse.credit_record c WHERE c.user_id = a.user_id AND c.asset = a.asset AND c.pending > 0
       AND c.starts_at BETWEEN a.next_start AND a.now ORDER BY 1 OFFSET most LIMIT 1),
    (SELECT o.expires_at FROM purse.order_state o WHERE o.user_id = a.user_id AND o.asset = a.asset AND o.state = 'held'
       AND o.expires_at BETWEEN a.next_hold_expiry AND a.now ORDER BY 1 OFFSET most LIMIT 1));
END $$;
COMMENT ON FUNCTION purse.round_in_debt IS 'Internal: the moment by which about so many entries are due, or NULL.';

CREATE OR REPLACE FUNCTION purse.advanced(a purse.account, most bigint) RETURNS purse.account
LANGUAGE plpgsql STABLE AS $$
DECLARE
  needs_all constant boolean := purse.has_earlier_debt(a);
  until timestamptz := a.now;
  free purse.share[];
  grants purse.credit_record[];
  holds purse.order_state[];
  debts purse.owing[];
  allowances purse.allowance[];
BEGIN
  IF a.next_period <= until THEN
    allowances := ARRAY(SELECT al FROM purse.allowance al WHERE al.user_id = a.user_id AND al.asset = a.asset AND al.renews_at <= until);
    -- A period makes two entries or so.
    until := least(until, (SELECT min(purse.start_of(al, least(al.period + most / 2 / cardinality(allowances),
                                                               purse.period_at(al.anchor, al.every, al.time_zone, until) + 1)))
                           FROM unnest(allowances) al));
  END IF;
  IF a.debt > 0 OR needs_all THEN
    until := least(until, purse.round_in_debt(a, most));
    most := NULL;
  END IF;

  -- Each of these makes an entry, so `most` of each are enough.
  IF a.next_expiry <= until OR needs_all THEN
    free := a.first || ARRAY(
      SELECT purse.free_share(c) FROM purse.later_credit c
      WHERE c.user_id = a.user_id AND c.asset = a.asset
        AND c.expires_at BETWEEN a.next_expiry AND CASE WHEN needs_all THEN 'infinity' ELSE until END
      ORDER BY c.expires_at, c.id, c.purse_serial LIMIT most);
  END IF;
  IF a.next_hold_expiry <= until OR needs_all THEN
    holds := ARRAY(
      SELECT o FROM purse.order_state o
      WHERE o.user_id = a.user_id AND o.asset = a.asset AND o.state = 'held'
        AND o.expires_at BETWEEN a.next_hold_expiry AND CASE WHEN needs_all THEN 'infinity' ELSE until END
      ORDER BY o.expires_at, o.id LIMIT most);
  END IF;
  grants := purse.grants_of(a, holds, NULL, free);
  IF a.debt IS NOT NULL AND holds IS NOT NULL THEN
    SELECT * INTO grants, debts FROM purse.claw_backs_of(a, (SELECT min(coalesce(purse_version, 0)) FROM unnest(holds)), grants);
  END IF;
  IF a.next_start <= until THEN
    grants := grants || ARRAY(
      SELECT c FROM purse.credit_record c
      WHERE c.user_id = a.user_id AND c.asset = a.asset AND c.pending > 0 AND c.starts_at BETWEEN a.next_start AND until
      ORDER BY c.starts_at, c.id LIMIT most);
  END IF;
  IF a.debt > 0 THEN
    debts := debts || purse.oldest_debts(a, (
      SELECT coalesce(sum(arriving), 0) FROM (
        SELECT pending FROM unnest(grants) UNION ALL SELECT amount FROM unnest(holds) UNION ALL
        SELECT amount * (purse.period_at(anchor, every, time_zone, until) - period + 1.0) FROM unnest(allowances) WHERE renews_at <= until
      ) s (arriving)));
  END IF;

  a := purse.settle(a, free, grants, debts, holds, allowances, until, most);
  a.is_behind := until < a.now OR (cardinality(a.entries) >= most) IS TRUE;
  IF a.limit_count IS NOT NULL AND a.lapsed IS NOT NULL THEN
    a.limits := purse.limits_after_lapses(a);
  END IF;
  RETURN a;
END $$;
COMMENT ON FUNCTION purse.advanced IS 'Internal: the account with what is due decided and not yet saved: all, or about so many entries.';

CREATE OR REPLACE FUNCTION purse.book(a purse.account) RETURNS purse.account
LANGUAGE plpgsql AS $$
DECLARE
  has_changed constant boolean := cardinality(a.entries) > 0 OR cardinality(a.allowances) > 0;  -- else only a bound has passed
BEGIN
  IF has_changed THEN
    a := purse.save(purse.stating_rows(a));
  END IF;
  IF a.lapsed IS NOT NULL THEN
    WITH ended AS (
      UPDATE purse.order_state o SET state = 'expired', purse_undrawn = NULL,
        credit_ids = NULL, purse_serials = NULL, credit_amounts = NULL, credit_expiries = NULL
      WHERE o.id = ANY (a.lapsed) RETURNING o.order_ref)
    DELETE FROM purse.order_ref taken WHERE taken.user_id = a.user_id AND taken.asset = a.asset
      AND taken.order_ref = ANY (ARRAY(SELECT order_ref FROM ended WHERE order_ref IS NOT NULL));
    a.lapsed := NULL;
  END IF;
  IF a.next_start <= a.now THEN
    a.next_start := (SELECT c.starts_at FROM purse.credit_record c
                     WHERE c.user_id = a.user_id AND c.asset = a.asset AND c.pending > 0 AND c.starts_at >= a.next_start
                     ORDER BY c.starts_at LIMIT 1);
  END IF;
  IF a.next_hold_expiry <= a.now THEN
    a.next_hold_expiry := (SELECT o.expires_at FROM purse.order_state o
                           WHERE o.user_id = a.user_id AND o.asset = a.asset AND o.state = 'held' AND o.expires_at >= a.next_hold_expiry
                           ORDER BY o.expires_at LIMIT 1);
  END IF;
  IF a.next_period <= a.now THEN
    a.next_period := (SELECT min(al.renews_at) FROM purse.allowance al WHERE al.user_id = a.user_id AND al.asset = a.asset);
  END IF;
  IF has_changed THEN
    PERFORM purse.write_wallet(a);
  END IF;
  RETURN a;
END $$;
COMMENT ON FUNCTION purse.book IS 'Internal: stores what purse.advanced has decided.';

CREATE OR REPLACE FUNCTION purse.most_due() RETURNS bigint
LANGUAGE sql IMMUTABLE RETURN 400;
COMMENT ON FUNCTION purse.most_due IS 'Internal: how many due entries are booked in one round, which takes well under 100 ms.';

CREATE OR REPLACE FUNCTION purse.booking_deadline(began timestamptz) RETURNS timestamptz
LANGUAGE plpgsql AS $$
BEGIN
  RETURN greatest(clock_timestamp() + interval '100 ms', least(
    began + purse.lock_wait(), statement_timestamp() + nullif(current_setting('statement_timeout')::interval, '0') / 2));
END $$;
COMMENT ON FUNCTION purse.booking_deadline IS 'Internal: until when a call that began then may book a backlog.';

-- A call keeps 16 due entries of each wallet in memory, and purse.most_due() further ones. It books any more in rounds,
-- whatever its answer. A wallet that is still behind at the deadline is busy. It gets further with each call, so there is
-- no reason to stay away.
CREATE OR REPLACE FUNCTION purse.as_of(accounts purse.account[], now timestamptz, began timestamptz) RETURNS purse.account[]
LANGUAGE plpgsql AS $$
DECLARE
  for_each constant integer := 16;
  further integer := purse.most_due();
  deadline timestamptz;
  a purse.account;
BEGIN
  FOR i IN 1 .. cardinality(accounts) LOOP
    a := accounts[i];
    a.now := now;
    WHILE purse.has_anything_due(a) OR purse.has_earlier_debt(a) LOOP
      a := purse.advanced(a, for_each + 1 + CASE WHEN clock_timestamp() >= deadline THEN 0 ELSE purse.most_due() END);
      IF NOT a.is_behind AND cardinality(a.entries) <= for_each + further THEN
        further := further - greatest(cardinality(a.entries) - for_each, 0);
        EXIT;
      END IF;
      deadline := coalesce(deadline, purse.booking_deadline(began));
      a := purse.book(a);
      IF clock_timestamp() >= deadline AND purse.has_anything_due(a) THEN
        a.retry_after_ms := 10;
        EXIT;
      END IF;
    END LOOP;
    accounts[i] := a;
  END LOOP;
  RETURN accounts;
END $$;
COMMENT ON FUNCTION purse.as_of IS 'Internal: gives locked accounts the call''s time, and takes them there.';
