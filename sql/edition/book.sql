-- The two ways in which a rule ends: it posts a movement, or it declines. Both only fill in the account.

CREATE OR REPLACE FUNCTION purse.order_with(a purse.account, ref text) RETURNS bigint
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
  RETURN (SELECT taken.order_id FROM purse.order_ref taken
          WHERE (taken.user_id, taken.asset, taken.order_ref) = (a.user_id, a.asset, ref)
            AND (SELECT o.state = 'held' AND o.expires_at <= a.now FROM purse.order_state o WHERE o.id = taken.order_id)
                IS NOT TRUE);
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

-- `e` is the request, or what is known of an entry that spends no key. If it has a date already then time made it, and
-- time repays no debt.
CREATE OR REPLACE FUNCTION purse.post(
  a purse.account, e purse.entry, kind text, delta bigint, parts purse.portion[] DEFAULT NULL)
RETURNS purse.account LANGUAGE plpgsql AS $$
DECLARE
  granted numeric := a.granted;
  late bigint := 0;
  late_grants bigint := 0;
  repaid purse.portion[];
  covering purse.portion[];
BEGIN
  IF parts IS NOT NULL THEN
    SELECT * INTO e.credit_ids, e.purse_serials, e.credit_amounts, e.credit_expiries FROM purse.listed(parts);
    IF kind <> 'capture' THEN  -- whose hold has taken them already
      a.moved := a.moved || purse.signed(parts, CASE WHEN delta > 0 THEN 1 ELSE -1 END);
    END IF;
  END IF;
  IF a.moved IS NOT NULL THEN
    -- Points that come back after their date expire in purse.settle, and the receipt counts that in.
    SELECT granted + sum(p.amount), coalesce(sum(p.amount) FILTER (WHERE p.expires_at <= a.now), 0),
           count(*) FILTER (WHERE p.expires_at <= a.now)
    INTO granted, late, late_grants FROM purse.added_up(a.moved) p;
  END IF;
  IF NOT (purse.fits(a.pending + a.overdraft + a.balance + delta) AND purse.fits(a.pending) AND purse.fits(granted)
          AND purse.fits(-granted - a.held + a.balance + delta)) THEN
    PERFORM purse.raise_overflow(CASE WHEN kind = 'adjustment' THEN 'delta' WHEN kind LIKE 'payment%' THEN 'amounts' ELSE 'amount' END);
  END IF;
  a.balance := a.balance + delta;
  a.version := a.version + 1;

  IF a.undone IS NOT NULL AND kind NOT LIKE '%refund' THEN  -- a refund's delta shows them as plain
    repaid := a.undone;
  END IF;
  -- Debt is plain points below zero, counting those on hold.
  IF granted > 0 AND a.balance - a.held < granted AND e.created_at IS NULL THEN
    covering := purse.draw(a, (granted + purse.held_grant_points(a) - a.balance)::bigint);
    a.moved := a.moved || purse.signed(covering, -1);
    repaid := repaid || covering;
  END IF;
  IF repaid IS NOT NULL THEN
    SELECT l.ids, l.serials, l.amounts INTO e.purse_repaid_ids, e.purse_repaid_serials, e.purse_repaid_amounts
    FROM purse.listed(repaid) l;
  END IF;

  e.id := coalesce(e.id, nextval('purse.entry_id'));
  e.created_at := coalesce(e.created_at, a.now);
  e.user_id := a.user_id;
  e.asset := a.asset;
  e.kind := kind;
  e.delta := delta;
  e.balance := a.balance;
  e.version := a.version;
  IF e.idem_key IS NOT NULL THEN
    e.status := 'ok';
    e.receipt_amount := coalesce(e.receipt_amount, e.asked);
    e.receipt_balance := a.balance - late;
    e.receipt_available := purse.available(a) - late;
    e.receipt_version := a.version + late_grants;
  END IF;
  a.entry := e;
  RETURN a;
END $$;
COMMENT ON FUNCTION purse.post IS
  'Internal: makes a movement, of which parts are the grants'' share. Free grants then repay any debt.';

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
