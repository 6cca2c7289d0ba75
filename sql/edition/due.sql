-- Books what time has done: reads the rows that purse.settle needs, and stores what it makes of them.
--
-- Only an ok call books. So a call first sees its wallets as the views do, and decides on that; if the answer is ok,
-- it books what is due and decides again. See purse.decide.

CREATE OR REPLACE FUNCTION purse.advanced(a purse.account, most bigint) RETURNS purse.account
LANGUAGE plpgsql STABLE AS $$
DECLARE
  free purse.share[];
  starting purse.credit_record[];
  holds purse.order_state[];
BEGIN
  -- Each of these makes an entry, so `most` of each are enough.
  IF a.next_expiry <= a.now THEN
    free := a.first || ARRAY(
      SELECT purse.free_share(c) FROM purse.later_credit c
      WHERE c.user_id = a.user_id AND c.asset = a.asset AND c.expires_at BETWEEN a.next_expiry AND a.now
      ORDER BY c.expires_at, c.id, c.purse_serial LIMIT most);
  END IF;
  IF a.next_start <= a.now THEN
    starting := ARRAY(
      SELECT c FROM purse.credit_record c
      WHERE c.user_id = a.user_id AND c.asset = a.asset AND c.pending > 0 AND c.starts_at BETWEEN a.next_start AND a.now
      ORDER BY c.starts_at, c.id LIMIT most);
  END IF;
  IF a.next_hold_expiry <= a.now THEN
    holds := ARRAY(
      SELECT o FROM purse.order_state o
      WHERE o.user_id = a.user_id AND o.asset = a.asset AND o.state = 'held' AND o.expires_at BETWEEN a.next_hold_expiry AND a.now
      ORDER BY o.expires_at, o.id LIMIT most);
  END IF;
  RETURN purse.settle(a, free, starting || purse.grants_of(a, holds, free), holds, most => most);
END $$;
COMMENT ON FUNCTION purse.advanced IS 'Internal: the account with what is due decided and not yet saved: all, or about so many entries.';

CREATE OR REPLACE FUNCTION purse.book(a purse.account) RETURNS purse.account
LANGUAGE plpgsql AS $$
DECLARE
  has_entries constant boolean := cardinality(a.entries) > 0;  -- else only a bound on the wallet's row had passed
BEGIN
  IF a.lapsed IS NOT NULL THEN
    WITH ended AS (UPDATE purse.order_state o SET state = 'expired' WHERE o.id = ANY (a.lapsed) RETURNING o.order_ref)
    DELETE FROM purse.order_ref taken WHERE taken.user_id = a.user_id AND taken.asset = a.asset
      AND taken.order_ref = ANY (ARRAY(SELECT order_ref FROM ended WHERE order_ref IS NOT NULL));
    a.lapsed := NULL;
  END IF;
  a := purse.save(a);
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
  IF has_entries THEN
    PERFORM purse.write_wallet(a);
  END IF;
  RETURN a;
END $$;
COMMENT ON FUNCTION purse.book IS 'Internal: stores what purse.advanced has decided.';

CREATE OR REPLACE FUNCTION purse.catch_up(a purse.account, most bigint DEFAULT NULL) RETURNS purse.account
LANGUAGE plpgsql AS $$
BEGIN
  -- From the row, and so without what purse.as_of added.
  RETURN purse.book(purse.advanced(
    (SELECT purse.account_of(w, a.now) FROM purse.wallet w WHERE w.user_id = a.user_id AND w.asset = a.asset), most));
END $$;
COMMENT ON FUNCTION purse.catch_up IS 'Internal: books what is due: all, or about so many entries.';

CREATE OR REPLACE FUNCTION purse.most_due() RETURNS bigint
LANGUAGE sql IMMUTABLE RETURN 400;
COMMENT ON FUNCTION purse.most_due IS 'Internal: how many due entries can be booked in under 100 ms.';

-- However much is due, a call books no more than 16 entries for each wallet, and purse.most_due() further ones. A wallet
-- with more gets that much booked and is busy. It gets further with each call, so there is no reason to stay away.
CREATE OR REPLACE FUNCTION purse.as_of(accounts purse.account[], now timestamptz) RETURNS purse.account[]
LANGUAGE plpgsql AS $$
DECLARE
  for_each constant integer := 16;
  further integer := purse.most_due();
  a purse.account;
  due purse.account;
BEGIN
  FOR i IN 1 .. cardinality(accounts) LOOP
    a := accounts[i];
    a.now := now;
    IF purse.has_anything_due(a) THEN
      due := purse.advanced(a, for_each + further + 1);
      IF cardinality(due.entries) > for_each + further THEN
        a := purse.book(due);
        a.retry_after_ms := CASE WHEN purse.has_anything_due(a) THEN 10 END;
      ELSE
        a.balance := due.balance;
        a.held := due.held;
        a.pending := due.pending;
        a.lapsed := due.lapsed;
      END IF;
      further := greatest(further - greatest(cardinality(due.entries) - for_each, 0), 0);
    END IF;
    accounts[i] := a;
  END LOOP;
  RETURN accounts;
END $$;
COMMENT ON FUNCTION purse.as_of IS 'Internal: gives locked accounts the call''s time, and their figures as of then.';
