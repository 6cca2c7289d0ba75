-- What time has done to the books since they were written. An expiry, a start and the lapse of a hold count from their
-- moment, booked or not. These views say what extension/core/due.cpp will book, and all others build on them.
--
-- Each subquery on the clock reads it anew. Here that only picks rows through indexes; a view that adds them up reads
-- the clock once beforehand, in FROM, and compares each row's moment with that.
--
-- A view calls functions with its reader's rights, so the views of the books call only those that everyone may.

CREATE OR REPLACE VIEW purse.clock AS SELECT now FROM purse.now() AS now;

COMMENT ON VIEW purse.clock IS 'Internal: purse.now() for the views. Shards cannot call it, and have another form of this.';

CREATE OR REPLACE VIEW purse.booked_credit AS
SELECT * FROM (
  SELECT credit_id AS id, user_id, asset, credit_remaining AS remaining, credit_expires_at AS expires_at,
         coalesce(purse_credit_serial, 0) AS serial
  FROM purse.wallet
  UNION ALL
  SELECT id, user_id, asset, remaining, expires_at, purse_serial FROM purse.later_credit) c
WHERE expires_at IS NOT NULL;

COMMENT ON VIEW purse.booked_credit IS 'Internal: the points of grants that are free, as booked.';

-- The first points to come back to a grant that was clawed back turn plain, and so are left out.
CREATE OR REPLACE VIEW purse.returned_credit AS
SELECT * FROM (
  SELECT part.id, o.user_id, o.asset,
         least(part.amount, sum(part.amount) OVER so_far - coalesce(r.clawed, 0))::bigint AS remaining,
         o.expires_at AS free_at, greatest(part.expires_at, o.expires_at) AS expires_at,
         coalesce(part.serial, 0) AS serial
  FROM purse.order_state o
  CROSS JOIN unnest(o.credit_ids, o.purse_serials, o.credit_expiries, o.credit_amounts)
    AS part (id, serial, expires_at, amount)
  LEFT JOIN purse.credit_record r
    ON r.user_id = o.user_id AND r.id = part.id AND r.serial = coalesce(part.serial, 0) AND r.clawed > 0
  WHERE o.state = 'held' AND o.expires_at <= (SELECT now FROM purse.clock)
  WINDOW so_far AS (PARTITION BY o.user_id, o.asset, part.id, coalesce(part.serial, 0) ORDER BY o.expires_at, o.id)) c
WHERE remaining > 0;

COMMENT ON VIEW purse.returned_credit IS 'Internal: the points of grants under holds that have lapsed unbooked.';

CREATE OR REPLACE VIEW purse.unspent_credit AS
SELECT id, user_id, asset, remaining, '-infinity'::timestamptz AS free_at, expires_at FROM purse.booked_credit
UNION ALL
SELECT id, user_id, asset, remaining, free_at, expires_at FROM purse.returned_credit
UNION ALL
SELECT id, user_id, asset, pending, starts_at, expires_at FROM purse.credit_record
WHERE pending > 0 AND starts_at <= (SELECT now FROM purse.clock);

COMMENT ON VIEW purse.unspent_credit IS 'Internal: the points of grants that are free, or were until they expired unbooked.';

CREATE OR REPLACE VIEW purse.due_expiry AS
SELECT user_id, asset, remaining AS amount, expires_at AS expired_at
FROM purse.unspent_credit WHERE expires_at <= (SELECT now FROM purse.clock);

COMMENT ON VIEW purse.due_expiry IS 'Internal: points that have expired but are not yet booked as expired.';

CREATE OR REPLACE VIEW purse.due_entry AS
SELECT user_id, asset, 'expiry'::text AS kind, -amount AS delta, 0::bigint AS released, expired_at AS created_at
FROM purse.due_expiry
UNION ALL
SELECT user_id, asset, 'credit', pending, 0, starts_at FROM purse.credit_record
WHERE pending > 0 AND starts_at <= (SELECT now FROM purse.clock)
UNION ALL
SELECT user_id, asset, 'hold_expiry', 0, amount, expires_at FROM purse.order_state
WHERE state = 'held' AND expires_at <= (SELECT now FROM purse.clock);

COMMENT ON VIEW purse.due_entry IS 'Internal: the entries that time has made and nobody has booked yet.';
