-- What each wallet has now: what is booked, and what due.sql adds to it.
--
-- Two views here add rows up, and do so wallet by wallet, with LATERAL. The planner takes a user's id into a GROUP BY
-- only if it is a constant, so a join from an application's table would add up everyone's. Citus takes no such UNION,
-- and has its own forms of the two.

-- Not from purse.wallet_now, which would cost a sum over all wallets a subquery for each.
CREATE OR REPLACE VIEW purse.wallets AS
SELECT w.user_id, w.asset, coalesce(due.balance, w.balance) AS balance, coalesce(due.held, w.held) AS held,
       coalesce(due.balance - due.held, w.balance - w.held) + w.overdraft AS available,
       w.version, w.frozen, w.may_be_hot AND purse.is_hot(w.user_id, w.asset) AS hot
FROM purse.booked_wallet w
LEFT JOIN purse.due_wallet due ON due.user_id = w.user_id AND due.asset = w.asset;

COMMENT ON VIEW purse.wallets IS 'One row per user and asset, as of now.';
COMMENT ON COLUMN purse.wallets.user_id IS 'The owner''s id, as text.';
COMMENT ON COLUMN purse.wallets.asset IS 'What the wallet counts.';
COMMENT ON COLUMN purse.wallets.balance IS 'In minor units, with what is on hold, without what is pending or expired.';
COMMENT ON COLUMN purse.wallets.held IS 'The part of the balance that is on hold.';
COMMENT ON COLUMN purse.wallets.available IS 'What can be spent: balance - held + overdraft. It may be negative.';
COMMENT ON COLUMN purse.wallets.version IS 'The number of its journal entries. Pass it as expected_version.';
COMMENT ON COLUMN purse.wallets.frozen IS 'Whether orders, holds, payments, captures and outgoing transfers are declined.';
COMMENT ON COLUMN purse.wallets.hot IS 'Whether its calls have lately been contended. False in an extension that is not preloaded.';

CREATE OR REPLACE VIEW purse.overdrafts AS
SELECT user_id, asset, purse_overdraft AS overdraft FROM purse.wallet WHERE purse_overdraft > 0;

COMMENT ON VIEW purse.overdrafts IS 'The wallets that may spend below zero.';
COMMENT ON COLUMN purse.overdrafts.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.overdrafts.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.overdrafts.overdraft IS 'How far below zero, as purse.allow_overdraft set it.';

-- The tests of the wallet's row spare a query over all wallets the lookups that would find nothing.
CREATE OR REPLACE VIEW purse.credits AS
SELECT free.id, w.user_id, w.asset, free.remaining, free.expires_at
FROM purse.wallet_now w
CROSS JOIN LATERAL (
  SELECT c.id, sum(c.remaining)::bigint AS remaining, c.expires_at
  FROM (SELECT w.credit_id AS id, w.credit_remaining AS remaining, w.credit_expires_at AS expires_at
        UNION ALL
        SELECT l.id, l.remaining, l.expires_at FROM purse.later_credit l
        WHERE w.expiring > w.credit_remaining AND l.user_id = w.user_id AND l.asset = w.asset
        UNION ALL
        SELECT m.id, m.remaining, m.expires_at FROM unnest(w.moved) m) c
  WHERE c.expires_at < 'infinity'
  GROUP BY c.expires_at, c.id HAVING sum(c.remaining) > 0) free
WHERE w.may_have_grants;

COMMENT ON VIEW purse.credits IS 'Points that will expire and are free to spend now.';
COMMENT ON COLUMN purse.credits.id IS 'The entry that brought them: the id in purse.grants.';
COMMENT ON COLUMN purse.credits.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.credits.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.credits.remaining IS 'How many are left.';
COMMENT ON COLUMN purse.credits.expires_at IS 'When they expire.';

-- Grouped, not joined: the planner expects a user to have few grants, and would compare each with all the others.
-- Time changes no grant's terms, so its booked and its changed row agree on them. The clock is read more than once,
-- so a wallet that was not found due is shown as of just before it is.
CREATE OR REPLACE VIEW purse.grants AS
SELECT g.id, w.user_id, w.asset, g.category, g.priority::integer AS priority, g.amount, g.remaining,
       CASE WHEN g.expires_at <= moment THEN 'expired' WHEN moment < g.starts_at THEN 'pending' ELSE 'active' END AS state,
       g.starts_at, nullif(g.expires_at, 'infinity') AS expires_at
FROM purse.booked_wallet w
CROSS JOIN purse.clock
LEFT JOIN purse.due_wallet due ON due.user_id = w.user_id AND due.asset = w.asset
CROSS JOIN LATERAL (SELECT coalesce(due.now, least(clock.now, w.due_at - interval '1 microsecond'))) AS shown (moment)
CROSS JOIN LATERAL (
  SELECT id, max(category) AS category, max(priority) AS priority, max(amount) AS amount, max(starts_at) AS starts_at,
         max(expires_at) AS expires_at, (sum(free) + coalesce(max(pending_now), max(pending)))::bigint AS remaining
  FROM (SELECT id, serial, 0::bigint AS free, category, priority, amount, starts_at, expires_at, pending,
               NULL::bigint AS pending_now
        FROM purse.credit_record r WHERE r.user_id = w.user_id AND r.asset = w.asset
        UNION ALL
        SELECT id, serial, 0::bigint, category, priority, amount, starts_at, expires_at, NULL, pending
        FROM unnest(due.changed_grants)
        UNION ALL
        SELECT id, serial, remaining, NULL, NULL, NULL, NULL, NULL, NULL, NULL
        FROM (SELECT w.credit_id AS id, w.credit_serial AS serial, w.credit_remaining AS remaining
              UNION ALL
              SELECT l.id, l.purse_serial, l.remaining FROM purse.later_credit l
              WHERE w.expiring > w.credit_remaining AND l.user_id = w.user_id AND l.asset = w.asset
              UNION ALL
              SELECT m.id, m.purse_serial, m.remaining FROM unnest(due.moved) m) free) part
  GROUP BY id, serial HAVING max(expires_at) IS NOT NULL) g;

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

CREATE OR REPLACE VIEW purse.allowances AS
SELECT w.user_id, w.asset, a.name, a.credit_id, a.amount, a.every, a.anchor, a.time_zone, a.rollover, a.category,
       a.priority::integer AS priority, a.ends_at, a.renews_at
FROM purse.booked_wallet w
LEFT JOIN purse.due_wallet due ON due.user_id = w.user_id AND due.asset = w.asset
JOIN LATERAL (
  SELECT DISTINCT ON (a.user_id, a.name) a.user_id, name, credit_id, amount, every, anchor, time_zone, rollover, category,
         priority, ends_at,
         coalesce((SELECT coalesce(c.renews_at, 'infinity') FROM unnest(due.changed_allowances) c WHERE c.name = a.name),
                  a.renews_at) AS renews_at
  FROM purse.allowance a WHERE a.user_id = w.user_id AND a.asset = w.asset) a ON a.user_id = w.user_id
WHERE w.next_period IS NOT NULL AND a.renews_at < 'infinity';

COMMENT ON VIEW purse.allowances IS 'The allowances that have a period still to come, as of now.';
COMMENT ON COLUMN purse.allowances.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.allowances.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.allowances.name IS 'The name that was passed to set_allowance.';
COMMENT ON COLUMN purse.allowances.credit_id IS 'The id in purse.grants of the grants that are made on these terms.';
COMMENT ON COLUMN purse.allowances.amount IS 'What each period grants.';
COMMENT ON COLUMN purse.allowances.every IS 'The length of a period.';
COMMENT ON COLUMN purse.allowances.anchor IS 'The start of period 0.';
COMMENT ON COLUMN purse.allowances.time_zone IS 'Whose calendar the periods follow.';
COMMENT ON COLUMN purse.allowances.rollover IS 'The most unused points that pass into the next period.';
COMMENT ON COLUMN purse.allowances.category IS 'That of its grants.';
COMMENT ON COLUMN purse.allowances.priority IS 'That of its grants.';
COMMENT ON COLUMN purse.allowances.ends_at IS 'No period starts at or after this. NULL for never.';
COMMENT ON COLUMN purse.allowances.renews_at IS 'When the next period starts.';
