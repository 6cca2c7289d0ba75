-- What each wallet has now: what is booked, and what due.sql adds to it.
--
-- Two views here add rows up, and do so wallet by wallet, with LATERAL. The planner takes a user's id into a GROUP BY
-- only if it is a constant, so a join from an application's table would add up everyone's. Citus is the other way
-- round, and has its own forms of the two.

-- Joined to purse.wallet, not written into purse.wallets as subqueries: the planner would charge those to every
-- wallet, and spend longer compiling a sum over them than running it. BETWEEN makes it expect few wallets to be due.
CREATE OR REPLACE VIEW purse.due_total AS
SELECT w.user_id, w.asset, due.delta, due.released
FROM purse.wallet w
CROSS JOIN purse.clock
CROSS JOIN LATERAL (
  SELECT sum(d.delta)::bigint AS delta, sum(d.released)::bigint AS released FROM purse.due_entry d
  WHERE d.user_id = w.user_id AND d.asset = w.asset AND d.created_at <= now) due
WHERE least(w.credit_expires_at, w.purse_next_expiry, w.purse_next_start, w.next_hold_expiry)
      BETWEEN '-infinity' AND (SELECT now FROM purse.clock);

COMMENT ON VIEW purse.due_total IS 'Internal: the sums of purse.due_entry for each wallet that has any.';

CREATE OR REPLACE VIEW purse.wallets AS
SELECT w.user_id, w.asset,
       w.balance + coalesce(due.delta, 0) AS balance,
       w.held - coalesce(due.released, 0) AS held,
       w.balance + coalesce(due.delta, 0) - (w.held - coalesce(due.released, 0)) + coalesce(w.purse_overdraft, 0)
         AS available,
       w.version, w.frozen, purse.is_hot(w.user_id, w.asset) AS hot
FROM purse.wallet w
LEFT JOIN purse.due_total due ON due.user_id = w.user_id AND due.asset = w.asset;

COMMENT ON VIEW purse.wallets IS 'One row per user and asset, as of now.';
COMMENT ON COLUMN purse.wallets.user_id IS 'The owner''s id, as text.';
COMMENT ON COLUMN purse.wallets.asset IS 'What the wallet counts.';
COMMENT ON COLUMN purse.wallets.balance IS 'In minor units, with what is on hold, without what is pending or expired.';
COMMENT ON COLUMN purse.wallets.held IS 'The part of the balance that is on hold.';
COMMENT ON COLUMN purse.wallets.available IS 'What can be spent: balance - held + overdraft. It may be negative.';
COMMENT ON COLUMN purse.wallets.version IS 'The number of its journal entries. Pass it as expected_version.';
COMMENT ON COLUMN purse.wallets.frozen IS 'Whether orders, holds, payments, captures and outgoing transfers are declined.';
COMMENT ON COLUMN purse.wallets.hot IS 'Whether its calls have lately been contended. False without preloading.';

CREATE OR REPLACE VIEW purse.overdrafts AS
SELECT user_id, asset, purse_overdraft AS overdraft FROM purse.wallet WHERE purse_overdraft > 0;

COMMENT ON VIEW purse.overdrafts IS 'The wallets that may spend below zero.';
COMMENT ON COLUMN purse.overdrafts.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.overdrafts.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.overdrafts.overdraft IS 'How far below zero, as purse.allow_overdraft set it.';

-- The tests of the wallet's row spare a query over all wallets the lookups that would find nothing.
CREATE OR REPLACE VIEW purse.credits AS
SELECT free.id, w.user_id, w.asset, free.remaining, free.expires_at
FROM purse.wallet w
CROSS JOIN purse.clock
CROSS JOIN LATERAL (
  SELECT c.id, sum(c.remaining)::bigint AS remaining, c.expires_at
  FROM (SELECT w.credit_id AS id, w.credit_remaining AS remaining, w.credit_expires_at AS expires_at
        UNION ALL
        SELECT l.id, l.remaining, l.expires_at FROM purse.later_credit l
        WHERE w.expiring > w.credit_remaining AND l.user_id = w.user_id AND l.asset = w.asset
        UNION ALL
        SELECT u.id, u.remaining, u.expires_at FROM purse.unspent_credit u
        WHERE least(w.purse_next_start, w.next_hold_expiry) <= now AND u.user_id = w.user_id AND u.asset = w.asset
          AND '-infinity' < u.free_at AND u.free_at <= now) c
  WHERE now < c.expires_at AND c.expires_at < 'infinity'
  GROUP BY c.expires_at, c.id) free
WHERE w.expiring > 0 OR w.held > 0 OR w.purse_pending > 0;

COMMENT ON VIEW purse.credits IS 'Points that will expire and are free to spend now.';
COMMENT ON COLUMN purse.credits.id IS 'The entry that brought them: the id in purse.grants.';
COMMENT ON COLUMN purse.credits.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.credits.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.credits.remaining IS 'How many are left.';
COMMENT ON COLUMN purse.credits.expires_at IS 'When they expire.';

-- Subqueries, not joins: the planner expects a user to have few grants, and would compare each with all the others.
-- The second is the grant's sum in purse.returned_credit, which would be worked out whole for each grant.
CREATE OR REPLACE VIEW purse.grants AS
SELECT r.id, r.user_id, r.asset, r.category, r.priority::integer AS priority, r.amount,
       CASE WHEN r.expires_at <= now THEN 0 ELSE
         r.pending
         + CASE WHEN w.credit_id = r.id AND coalesce(w.purse_credit_serial, 0) = r.serial THEN w.credit_remaining
           ELSE coalesce((
             SELECT l.remaining FROM purse.later_credit l
             WHERE l.user_id = r.user_id AND l.asset = r.asset AND l.purse_priority = r.priority
               AND l.expires_at = r.expires_at AND l.id = r.id AND l.purse_serial = r.serial), 0) END
         + CASE WHEN w.next_hold_expiry <= now THEN greatest((
             SELECT sum(o.credit_amounts[CASE r.serial WHEN 0 THEN array_position(o.credit_ids, r.id)
                                                       ELSE array_position(o.purse_serials, r.serial) END])::bigint
             FROM purse.order_state o
             WHERE o.user_id = r.user_id AND o.asset = r.asset AND o.state = 'held' AND o.expires_at <= now
               AND r.id = ANY (o.credit_ids)) - r.clawed, 0)
           ELSE 0 END
       END AS remaining,
       CASE WHEN r.expires_at <= now THEN 'expired' WHEN now < r.starts_at THEN 'pending' ELSE 'active' END AS state,
       r.starts_at, nullif(r.expires_at, 'infinity') AS expires_at
FROM purse.credit_record r
LEFT JOIN purse.wallet w ON w.user_id = r.user_id AND w.asset = r.asset
CROSS JOIN purse.clock
WHERE r.expires_at IS NOT NULL;

COMMENT ON VIEW purse.grants IS 'Points with terms, used up or not, as of now.';
COMMENT ON COLUMN purse.grants.id IS 'The id in the receipt, or the transfer_in entry, which may bring several grants.';
COMMENT ON COLUMN purse.grants.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.grants.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.grants.category IS 'The caller''s label, or NULL.';
COMMENT ON COLUMN purse.grants.priority IS '0 to 100. The lowest is spent first.';
COMMENT ON COLUMN purse.grants.amount IS 'What was granted.';
COMMENT ON COLUMN purse.grants.remaining IS 'What is free or pending; not what is on hold.';
COMMENT ON COLUMN purse.grants.state IS 'pending, active or expired, by its dates alone.';
COMMENT ON COLUMN purse.grants.starts_at IS 'When the points began to count, or will.';
COMMENT ON COLUMN purse.grants.expires_at IS 'When they expire. NULL for never.';
