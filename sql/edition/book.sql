-- The two ways in which a rule ends: it posts a movement, or it declines. Both only fill in the account.

CREATE OR REPLACE FUNCTION purse.order_with(a purse.account, ref text) RETURNS bigint
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
  RETURN (SELECT taken.order_id FROM purse.order_ref taken
          WHERE (taken.user_id, taken.asset, taken.order_ref) = (a.user_id, a.asset, ref)
            AND (taken.order_id = ANY (a.lapsed)) IS NOT TRUE);
END $$;
COMMENT ON FUNCTION purse.order_with IS 'Internal: the order that has this ref now. A hold that has lapsed unbooked has none.';

CREATE OR REPLACE FUNCTION purse.held_grant_points(a purse.account) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
DECLARE
  changed constant purse.order_state := a.changed_order;
BEGIN
  RETURN (SELECT coalesce(sum(part), 0)
          FROM (SELECT o.credit_amounts FROM purse.order_state o
                WHERE o.user_id = a.user_id AND o.asset = a.asset AND o.state = 'held' AND o.id IS DISTINCT FROM changed.id
                UNION ALL
                SELECT changed.credit_amounts WHERE changed.state = 'held') hold, unnest(hold.credit_amounts) part);
END $$;
COMMENT ON FUNCTION purse.held_grant_points IS 'Internal: the grants'' points in all open holds.';

CREATE OR REPLACE FUNCTION purse.grants_of(a purse.account, holds purse.order_state[], others purse.share[])
RETURNS purse.credit_record[] LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN ARRAY(SELECT g.c FROM (SELECT DISTINCT id, serial FROM purse.shares_in(holds, others)) p,
               LATERAL (SELECT c FROM purse.credit_record c WHERE (c.user_id, c.id, c.serial) = (a.user_id, p.id, p.serial) LIMIT 1) g);
END $$;
COMMENT ON FUNCTION purse.grants_of IS 'Internal: the rows of the grants in purse.shares_in.';

-- `e` is the request, or what is known of an entry that spends no key. `shares` are the grants' part of the delta, or of
-- what goes on hold, and `returned` are those that come back.
CREATE OR REPLACE FUNCTION purse.post(
  a purse.account, e purse.entry, kind text, delta bigint, shares purse.share[] DEFAULT NULL, returned purse.share[] DEFAULT NULL)
RETURNS purse.account LANGUAGE plpgsql AS $$
DECLARE
  argument constant text := CASE WHEN kind = 'adjustment' THEN 'delta' WHEN kind LIKE 'payment%' THEN 'amounts' ELSE 'amount' END;
  granted numeric := a.granted;
  covering purse.share[];
BEGIN
  IF shares IS NOT NULL THEN
    e := purse.with_shares(e, shares);
    IF kind <> 'capture' THEN  -- whose hold has taken them already
      a.moved := a.moved || CASE WHEN delta > 0 THEN shares ELSE purse.negated(shares) END;
    END IF;
  END IF;
  IF NOT (purse.fits(a.pending + a.overdraft + a.balance + delta) AND purse.fits(a.pending) AND purse.fits(0.0 + a.balance + delta)) THEN
    PERFORM purse.raise_overflow(argument);
  END IF;
  a.balance := a.balance + delta;
  a.version := a.version + 1;
  e.id := coalesce(e.id, nextval('purse.entry_id'));
  e.created_at := a.now;
  e.user_id := a.user_id;
  e.asset := a.asset;
  e.kind := kind;
  e.delta := delta;
  e.balance := a.balance;
  e.version := a.version;
  IF cardinality(returned) > 0 THEN
    a.entry := e;
    a := purse.settle(a, NULL, purse.grants_of(a, NULL, returned), NULL, returned);
    e := a.entry;
  END IF;

  IF a.moved IS NOT NULL THEN
    granted := granted + (SELECT sum(p.amount) FROM unnest(a.moved) p);
  END IF;
  IF NOT (purse.fits(granted) AND purse.fits(-granted - a.held + a.balance)) THEN
    PERFORM purse.raise_overflow(argument);
  END IF;
  -- Debt is plain points below zero, counting those on hold.
  IF granted > 0 AND a.balance - a.held < granted THEN
    covering := purse.draw(a, (granted + purse.held_grant_points(a) - a.balance)::bigint);
    a.moved := a.moved || purse.negated(covering);
    e := purse.with_repaid(e, covering);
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
COMMENT ON FUNCTION purse.post IS 'Internal: makes a verb''s movement. Free grants then repay any debt.';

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
    r.receipt_version := a.version;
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
