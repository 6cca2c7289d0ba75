-- The two ways in which a rule ends: it posts a movement, or it declines. Both only fill in the account.

CREATE OR REPLACE FUNCTION purse.follow_through(a purse.account, returned purse.share[], age bigint) RETURNS purse.account
LANGUAGE plpgsql STABLE AS $$
DECLARE
  free purse.share[];
  grants purse.credit_record[];
  debts purse.owing[];
BEGIN
  IF cardinality(returned) > 0 THEN
    grants := purse.grants_of(a, NULL, NULL, returned);
    IF a.debt IS NOT NULL THEN
      SELECT * INTO grants, debts FROM purse.claw_backs_of(a, age, grants);
    END IF;
  END IF;
  IF a.debt > 0 THEN
    free := purse.draw(a, a.debt::bigint);
    debts := debts || purse.oldest_debts(a, purse.total(free) + purse.free_plain_points(a));
  ELSIF (a.entry).kind = 'redating' THEN
    free := ARRAY(SELECT p FROM unnest(a.moved) p WHERE p.expires_at <= a.now);
  END IF;
  RETURN purse.settle(a, free, grants, debts, returned => returned, age => age);
END $$;
COMMENT ON FUNCTION purse.follow_through IS 'Internal: hands a verb''s entry to purse.settle, with the rows that it needs.';

-- `e` is the request, or what is known of an entry that spends no key. `shares` are the grants' part of the delta, or of
-- what goes on hold. `returned` are the points that come back, from an order or hold whose entry has the version `age`.
CREATE OR REPLACE FUNCTION purse.post(
  a purse.account, e purse.entry, kind text, delta bigint, shares purse.share[] DEFAULT NULL,
  returned purse.share[] DEFAULT NULL, age bigint DEFAULT NULL)
RETURNS purse.account LANGUAGE plpgsql AS $$
DECLARE
  balance constant numeric := a.balance::numeric + delta;
  plain numeric;
BEGIN
  IF purse.room(balance, a.pending, a.overdraft) < 0 OR NOT purse.fits(a.held - balance) OR NOT purse.fits(greatest(a.pending, a.debt)) THEN
    PERFORM purse.raise_overflow(CASE WHEN kind = 'adjustment' THEN 'delta' WHEN kind LIKE 'payment%' THEN 'amounts' ELSE 'amount' END);
  END IF;
  IF shares IS NOT NULL THEN
    e := purse.with_shares(e, shares);
    a.moved := a.moved || CASE WHEN delta > 0 THEN shares ELSE purse.negated(shares) END;
  END IF;
  a.balance := balance;
  a.version := a.version + 1;
  e.id := coalesce(e.id, nextval('purse.entry_id'));
  e.created_at := a.now;
  e.user_id := a.user_id;
  e.asset := a.asset;
  e.kind := kind;
  e.delta := delta;
  e.balance := a.balance;
  e.version := a.version;

  plain := purse.free_plain_points(a);
  IF plain < 0 THEN  -- what free points could not give is a debt
    a.debt := coalesce(a.debt, 0) - plain;
    a.debts := a.debts || CASE WHEN kind IN ('order', 'payment', 'capture') THEN (a.version, 0, e.order_id, 'order', -plain, NULL)::purse.owing
                               ELSE (a.version, 0, 0, 'none', -plain, NULL)::purse.owing END;
  END IF;
  -- Most entries leave nothing to follow: at most some plain points come back, and no claw-back is younger.
  IF a.repaid IS NOT NULL OR kind = 'redating'
     OR cardinality(returned) > 1 OR (returned[1]).id <> 0 OR (cardinality(returned) = 1 AND age < a.last_claw_back)
     OR (a.debt > 0 AND (plain > 0 OR a.granted + purse.total(a.moved) > 0)) THEN
    a.entry := e;
    a := purse.follow_through(a, returned, age);
    e := a.entry;
  END IF;

  IF e.idem_key IS NOT NULL THEN
    e.status := 'ok';
    e.receipt_amount := coalesce(e.receipt_amount, e.asked);
    e.receipt_balance := a.balance;
    e.receipt_available := purse.available(a);
    e.receipt_version := a.version;
  END IF;
  a.entry := e;
  RETURN a;
END $$;
COMMENT ON FUNCTION purse.post IS 'Internal: makes a verb''s movement, and all that follows from it.';

CREATE OR REPLACE FUNCTION purse.decline(a purse.account, r purse.entry, status text, wanted_ref text DEFAULT NULL)
RETURNS purse.account LANGUAGE plpgsql AS $$
BEGIN
  r.id := coalesce(r.id, nextval('purse.entry_id'));
  r.created_at := a.now;
  r.details := NULL;
  r.status := status;
  r.receipt_amount := r.asked;
  IF status NOT IN ('unknown_wallet', 'unknown_order', 'unknown_credit', 'busy') THEN
    r.receipt_balance := a.balance;
    r.receipt_available := purse.available(a);
    r.receipt_version := a.version - coalesce(cardinality(a.entries), 0);  -- which stay unbooked
  END IF;
  IF status = 'duplicate_order' THEN
    r.source_id := r.order_id;
    r.order_id := purse.order_with(a, coalesce(wanted_ref, r.order_ref));
  END IF;
  a.entry := r;
  RETURN a;
END $$;
COMMENT ON FUNCTION purse.decline IS 'Internal: answers a request with a status, and moves nothing.';

CREATE OR REPLACE FUNCTION purse.spends_key(e purse.entry) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN e.status NOT IN ('stale_version', 'busy');
COMMENT ON FUNCTION purse.spends_key IS 'Internal: whether an answer is to be stored under its key.';

CREATE OR REPLACE FUNCTION purse.receipt_of(e purse.entry, replayed boolean, retry_after_ms integer DEFAULT NULL)
RETURNS purse.receipt LANGUAGE sql STABLE RETURN ROW(
  e.status::purse.status,
  CASE WHEN e.status = 'duplicate_order' THEN e.order_id
       WHEN e.status <> 'ok' THEN NULL
       WHEN e.verb IN ('refund_order', 'refund_payment') THEN e.id
       ELSE coalesce(e.order_id, e.id) END,
  e.receipt_amount, e.receipt_balance, e.receipt_available, e.receipt_version, replayed, retry_after_ms)::purse.receipt;
COMMENT ON FUNCTION purse.receipt_of IS 'Internal: the receipt that an entry holds.';

CREATE OR REPLACE FUNCTION purse.bare_receipt(r purse.entry, status purse.status) RETURNS purse.receipt
LANGUAGE sql IMMUTABLE RETURN ROW(status, NULL, r.asked, NULL, NULL, NULL, false, NULL)::purse.receipt;
COMMENT ON FUNCTION purse.bare_receipt IS 'Internal: a receipt that says nothing of any wallet.';
