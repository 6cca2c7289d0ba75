-- The views of the books. An expiry counts from its moment, booked or not, so these views take what is due into
-- account. Each reads the clock once, in FROM, so that its columns agree.

CREATE OR REPLACE VIEW purse.booked_credit AS
SELECT credit_id AS id, user_id, asset, credit_remaining AS remaining, credit_expires_at AS expires_at
FROM purse.wallet WHERE credit_expires_at IS NOT NULL
UNION ALL
SELECT id, user_id, asset, remaining, expires_at FROM purse.later_credit;

COMMENT ON VIEW purse.booked_credit IS 'Internal: expiring credits that are not on hold, as booked.';
COMMENT ON COLUMN purse.booked_credit.id IS 'The entry that brought the credit.';
COMMENT ON COLUMN purse.booked_credit.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.booked_credit.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.booked_credit.remaining IS 'What is neither spent nor held.';
COMMENT ON COLUMN purse.booked_credit.expires_at IS 'When it expires, which may be past.';

-- What extension/core/expiry.cpp will book if no call comes first: a held credit is free again when its hold
-- lapses, and expires at its own date or at that moment, whichever is later.
CREATE OR REPLACE VIEW purse.unspent_credit AS
SELECT id, user_id, asset, remaining, '-infinity'::timestamptz AS free_at, expires_at FROM purse.booked_credit
UNION ALL
SELECT drawn.id, o.user_id, o.asset, drawn.amount, o.expires_at, greatest(drawn.expires_at, o.expires_at)
FROM purse.order_state o
CROSS JOIN unnest(o.credit_ids, o.credit_expiries, o.credit_amounts) AS drawn (id, expires_at, amount)
WHERE o.state = 'held';

COMMENT ON VIEW purse.unspent_credit IS 'Internal: expiring credits, held ones too, and when each will expire.';
COMMENT ON COLUMN purse.unspent_credit.id IS 'The entry that brought the credit.';
COMMENT ON COLUMN purse.unspent_credit.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.unspent_credit.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.unspent_credit.remaining IS 'The amount.';
COMMENT ON COLUMN purse.unspent_credit.free_at IS 'When the hold on it lapses; -infinity if there is none.';
COMMENT ON COLUMN purse.unspent_credit.expires_at IS 'When it expires if no call comes first.';

CREATE OR REPLACE VIEW purse.due_expiry AS
SELECT c.user_id, c.asset, c.remaining AS amount, c.expires_at AS expired_at
FROM purse.unspent_credit c CROSS JOIN clock_timestamp() AS now
WHERE c.expires_at <= now;

COMMENT ON VIEW purse.due_expiry IS 'Internal: points that have expired but are not yet booked as expired.';
COMMENT ON COLUMN purse.due_expiry.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.due_expiry.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.due_expiry.amount IS 'What expired.';
COMMENT ON COLUMN purse.due_expiry.expired_at IS 'The moment, which will be the date of its entry.';

-- OFFSET 0 keeps the planner from repeating each subquery for every use of its result.
CREATE OR REPLACE VIEW purse.wallets AS
SELECT w.user_id, w.asset,
       w.balance - due.expired AS balance,
       w.held - due.released AS held,
       w.balance - due.expired - (w.held - due.released) AS available,
       w.version, w.frozen, purse.is_hot(w.user_id, w.asset) AS hot
FROM purse.wallet w
CROSS JOIN clock_timestamp() AS now
CROSS JOIN LATERAL (
  SELECT CASE WHEN least(w.credit_expires_at, w.next_hold_expiry) <= now THEN (
           SELECT coalesce(sum(c.remaining), 0)::bigint FROM purse.unspent_credit c
           WHERE c.user_id = w.user_id AND c.asset = w.asset AND c.expires_at <= now)
         ELSE 0 END AS expired,
         CASE WHEN w.next_hold_expiry <= now THEN (
           SELECT coalesce(sum(o.amount), 0)::bigint FROM purse.order_state o
           WHERE o.user_id = w.user_id AND o.asset = w.asset AND o.state = 'held' AND o.expires_at <= now)
         ELSE 0 END AS released
  OFFSET 0
) due;

COMMENT ON VIEW purse.wallets IS 'One row per user and asset, as of now.';
COMMENT ON COLUMN purse.wallets.user_id IS 'The owner''s id, as text.';
COMMENT ON COLUMN purse.wallets.asset IS 'What the wallet counts.';
COMMENT ON COLUMN purse.wallets.balance IS 'In minor units, with what is on hold and without what has expired.';
COMMENT ON COLUMN purse.wallets.held IS 'The part of the balance that is on hold.';
COMMENT ON COLUMN purse.wallets.available IS 'What can be spent: balance less held.';
COMMENT ON COLUMN purse.wallets.version IS 'The number of its journal entries. Pass it as expected_version.';
COMMENT ON COLUMN purse.wallets.frozen IS 'Whether orders, holds, captures and outgoing transfers are declined.';
COMMENT ON COLUMN purse.wallets.hot IS 'Whether its calls have lately been contended. False without preloading.';

CREATE OR REPLACE VIEW purse.orders AS
SELECT e.id, e.user_id, e.asset,
       coalesce(o.amount, e.asked) AS amount,
       coalesce(o.refunded, 0) AS refunded,
       CASE WHEN o.state = 'held' AND o.expires_at <= now THEN 'expired' ELSE coalesce(o.state, 'paid') END AS state,
       e.order_ref, e.idem_key, e.body_hash, e.details, e.created_at, o.expires_at
FROM purse.entry e
LEFT JOIN purse.order_state o ON o.user_id = e.user_id AND o.id = e.id
CROSS JOIN clock_timestamp() AS now
WHERE e.kind IN ('order', 'hold');

COMMENT ON VIEW purse.orders IS 'Orders and holds that were accepted, as of now.';
COMMENT ON COLUMN purse.orders.id IS 'The id to refund, capture or void by.';
COMMENT ON COLUMN purse.orders.user_id IS 'Who ordered.';
COMMENT ON COLUMN purse.orders.asset IS 'What it is paid in.';
COMMENT ON COLUMN purse.orders.amount IS 'What is paid or held; after a capture, what was captured.';
COMMENT ON COLUMN purse.orders.refunded IS 'The sum of its refunds.';
COMMENT ON COLUMN purse.orders.state IS 'paid, held, voided or expired. A refunded order stays paid.';
COMMENT ON COLUMN purse.orders.order_ref IS 'The caller''s order number.';
COMMENT ON COLUMN purse.orders.idem_key IS 'The key that placed or held it.';
COMMENT ON COLUMN purse.orders.body_hash IS 'As passed.';
COMMENT ON COLUMN purse.orders.details IS 'As passed, until redacted.';
COMMENT ON COLUMN purse.orders.created_at IS 'When it was placed or held.';
COMMENT ON COLUMN purse.orders.expires_at IS 'When the hold lapses, or would have. NULL if never held.';

CREATE OR REPLACE VIEW purse.journal AS
SELECT id, user_id, asset, version, kind, delta, balance, order_id, counterparty, idem_key, details, created_at
FROM purse.entry WHERE kind IS NOT NULL;

COMMENT ON VIEW purse.journal IS 'Every booked movement. Append-only.';
COMMENT ON COLUMN purse.journal.id IS 'Unique, with gaps.';
COMMENT ON COLUMN purse.journal.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.journal.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.journal.version IS 'The entry''s number within its wallet, from 1 without gaps. Page by it.';
COMMENT ON COLUMN purse.journal.kind IS
  'credit, order, refund, hold, capture, void, hold_expiry, expiry, transfer_out, transfer_in or adjustment.';
COMMENT ON COLUMN purse.journal.delta IS 'The change to the balance; 0 for hold, void and hold_expiry.';
COMMENT ON COLUMN purse.journal.balance IS 'The balance after this entry.';
COMMENT ON COLUMN purse.journal.order_id IS 'The order that it belongs to.';
COMMENT ON COLUMN purse.journal.counterparty IS 'The other user of a transfer.';
COMMENT ON COLUMN purse.journal.idem_key IS 'The key of the call. NULL for expiries and transfer_in.';
COMMENT ON COLUMN purse.journal.details IS 'As passed, until redacted. For an adjustment, its reason and role.';
COMMENT ON COLUMN purse.journal.created_at IS 'When it happened; for an expiry, its moment.';

CREATE OR REPLACE VIEW purse.credits AS
SELECT c.id, c.user_id, c.asset, sum(c.remaining)::bigint AS remaining, c.expires_at
FROM purse.unspent_credit c CROSS JOIN clock_timestamp() AS now
WHERE c.free_at <= now AND now < c.expires_at
GROUP BY c.user_id, c.asset, c.expires_at, c.id;

COMMENT ON VIEW purse.credits IS 'Points that will expire and are neither spent nor held, as of now.';
COMMENT ON COLUMN purse.credits.id IS 'The credit or transfer_in entry that brought them.';
COMMENT ON COLUMN purse.credits.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.credits.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.credits.remaining IS 'How many are left.';
COMMENT ON COLUMN purse.credits.expires_at IS 'When they expire.';

CREATE OR REPLACE VIEW purse.requests AS
SELECT idem_key, verb, user_id, asset, receipt_amount AS amount, status::purse.status AS status,
       CASE WHEN status = 'duplicate_order' THEN order_id
            WHEN kind IN ('order', 'hold', 'capture', 'void') THEN order_id
            WHEN status = 'ok' THEN id END AS id,
       created_at
FROM purse.entry WHERE idem_key IS NOT NULL;

COMMENT ON VIEW purse.requests IS 'Every spent key, declines too, and how its call ended.';
COMMENT ON COLUMN purse.requests.idem_key IS 'The key.';
COMMENT ON COLUMN purse.requests.verb IS 'The function that spent it. A member of a batch is a place_order.';
COMMENT ON COLUMN purse.requests.user_id IS 'The user that the call named.';
COMMENT ON COLUMN purse.requests.asset IS 'The wallet''s asset; NULL with unknown_order.';
COMMENT ON COLUMN purse.requests.amount IS 'The receipt''s amount.';
COMMENT ON COLUMN purse.requests.status IS 'The receipt''s status.';
COMMENT ON COLUMN purse.requests.id IS 'The receipt''s id.';
COMMENT ON COLUMN purse.requests.created_at IS 'When the call was decided.';
