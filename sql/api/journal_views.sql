-- What has happened: the journal, its orders, the grants that each entry moved, and the keys.

CREATE OR REPLACE VIEW purse.entry_kind (kind, settles_as) AS
VALUES ('credit', 'credited'), ('pending', NULL), ('allowance', NULL), ('redating', NULL),
       ('order', 'spent'), ('capture', 'spent'), ('refund', 'refunded'),
       ('hold', NULL), ('hold_renewal', NULL), ('void', NULL), ('hold_expiry', NULL),
       ('expiry', 'expired'), ('adjustment', 'adjusted'), ('revocation', 'adjusted'),
       ('transfer_out', NULL), ('transfer_in', NULL), ('payment', NULL), ('payment_refund', NULL);

COMMENT ON VIEW purse.entry_kind IS 'Internal: the kinds that the reports know. purse.reconcile reports any other.';

CREATE OR REPLACE VIEW purse.journal AS
SELECT id, user_id, asset, version, kind, delta, balance, order_id, counterparty, idem_key, details, created_at
FROM purse.entry WHERE kind IS NOT NULL;

COMMENT ON VIEW purse.journal IS 'Every booked movement. Append-only.';
COMMENT ON COLUMN purse.journal.id IS 'Unique, with gaps.';
COMMENT ON COLUMN purse.journal.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.journal.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.journal.version IS 'The entry''s number within its wallet, from 1 without gaps. Page by it.';
COMMENT ON COLUMN purse.journal.kind IS 'What happened, such as credit, order, refund or expiry.';
COMMENT ON COLUMN purse.journal.delta IS 'The change to the balance; 0 for a kind that moves nothing, such as hold.';
COMMENT ON COLUMN purse.journal.balance IS 'The balance after this entry.';
COMMENT ON COLUMN purse.journal.order_id IS 'The order that it belongs to.';
COMMENT ON COLUMN purse.journal.counterparty IS 'The other user of a transfer; for a payee, the payer.';
COMMENT ON COLUMN purse.journal.idem_key IS 'The key of the call. NULL for what time did, and for a recipient or payee.';
COMMENT ON COLUMN purse.journal.details IS 'As passed, until redacted. For an adjustment, its reason and role.';
COMMENT ON COLUMN purse.journal.created_at IS 'When it happened; for an expiry or a start, its moment.';

-- Open holds have a branch to themselves, so that a query for state = 'held' drops the others and starts from
-- order_state_held. A branch must have no WHERE of its own, or a join could not reach its indexes.
--
-- No id is negative, so the first subquery never runs. The planner charges it to each row all the same, and so looks
-- up the orders of a span of time where it would have read the whole journal for their states.
CREATE OR REPLACE VIEW purse.present_state AS
SELECT id, user_id, state FROM (
  SELECT id, user_id, 'paid'::text AS state,
         kind <> 'hold' OR id < 0 AND (SELECT max(id + n) FROM generate_series(1, 50) AS n) > 0 AS applies
  FROM purse.entry
  UNION ALL
  SELECT id, user_id, CASE WHEN lapsed THEN 'expired' ELSE 'held' END, state = 'held' FROM purse.booked_order
  UNION ALL
  SELECT id, user_id, state, state <> 'held' AND expires_at IS NOT NULL FROM purse.order_state) s
WHERE applies;

COMMENT ON VIEW purse.present_state IS 'Internal: the state column of purse.orders. It has rows for other entries too.';

-- Joined on user_id too, the planner would expect a state to match one order in all.
CREATE OR REPLACE VIEW purse.orders AS
SELECT e.id, e.user_id, e.asset, coalesce(o.amount, e.asked) AS amount, coalesce(o.refunded, 0) AS refunded,
       s.state, e.order_ref, e.idem_key, e.body_hash, e.details, e.created_at, o.expires_at
FROM purse.entry e
LEFT JOIN purse.present_state s ON s.id = e.id
LEFT JOIN purse.order_state o ON o.user_id = e.user_id AND o.id = e.id
WHERE e.kind IN ('order', 'hold', 'payment') AND e.source_id IS NULL;

COMMENT ON VIEW purse.orders IS 'Orders, holds and payments that were accepted, as of now.';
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

-- From the payees' own entries, so that on Citus a row needs one shard. A payer's entry has no counterparty.
CREATE OR REPLACE VIEW purse.payments AS
SELECT e.order_id, e.counterparty AS user_id, e.user_id AS to_user_id, e.asset, e.delta AS amount,
       (SELECT coalesce(-sum(r.delta), 0)::bigint FROM purse.entry r
        WHERE r.counterparty = e.counterparty AND r.order_id = e.order_id AND r.user_id = e.user_id
          AND r.kind = 'payment_refund') AS refunded,
       e.created_at
FROM purse.entry e WHERE e.kind = 'payment' AND e.counterparty IS NOT NULL;

COMMENT ON VIEW purse.payments IS 'One row for each payee of each payment.';
COMMENT ON COLUMN purse.payments.order_id IS 'The id in purse.orders.';
COMMENT ON COLUMN purse.payments.user_id IS 'Who paid.';
COMMENT ON COLUMN purse.payments.to_user_id IS 'Who was paid.';
COMMENT ON COLUMN purse.payments.asset IS 'What it was paid in.';
COMMENT ON COLUMN purse.payments.amount IS 'This payee''s part.';
COMMENT ON COLUMN purse.payments.refunded IS 'How much of it this payee has returned.';
COMMENT ON COLUMN purse.payments.created_at IS 'When it was paid.';

-- An entry makes up to two moves: its own, and a repayment, whose total is 0. Each lists its grants, and the rest of
-- its total is plain. A hold lists grants too, but moves nothing.
-- The LIMIT drops no row. It makes the planner expect one part, not ten, and so spares short queries its compiler.
CREATE OR REPLACE VIEW purse.entry_part AS
SELECT * FROM (
  SELECT e.id AS entry_id, e.user_id, e.asset, move.kind, e.order_id, part.credit_id, coalesce(part.serial, 0) AS serial,
         CASE WHEN part.credit_id IS NOT NULL THEN move.sign * part.amount
              WHEN move.ids IS NULL THEN move.total
              ELSE (move.total - move.sign * (SELECT coalesce(sum(n), 0) FROM unnest(move.amounts) AS n))::bigint
         END AS delta,
         e.created_at, coalesce(e.credit_ids, e.purse_repaid_ids) IS NOT NULL AS names_grants
  FROM purse.entry e
  JOIN unnest('{false, true}'::boolean[]) AS repays
    ON CASE WHEN repays THEN e.purse_repaid_ids IS NOT NULL ELSE e.delta <> 0 END
  CROSS JOIN LATERAL (
    SELECT CASE WHEN repays THEN 'repayment' ELSE e.kind END AS kind,
           CASE WHEN repays THEN 0 ELSE e.delta END AS total,
           CASE WHEN repays OR e.delta < 0 THEN -1 ELSE 1 END AS sign,
           CASE WHEN repays THEN e.purse_repaid_ids ELSE e.credit_ids END AS ids,
           CASE WHEN repays THEN e.purse_repaid_serials ELSE e.purse_serials END AS serials,
           CASE WHEN repays THEN e.purse_repaid_amounts ELSE e.credit_amounts END AS amounts) move
  CROSS JOIN LATERAL (
    SELECT unnest(array_append(move.ids, NULL)), unnest(move.serials), unnest(move.amounts)
    LIMIT cardinality(move.ids) + 1
  ) AS part (credit_id, serial, amount)) p
WHERE delta <> 0;

COMMENT ON VIEW purse.entry_part IS 'Internal: purse.allocations, with each grant''s serial in place of its category.';

-- The CASE keeps a query's user id from r. The planner expects a user to have few grants, and would compare each part
-- with all of them.
CREATE OR REPLACE VIEW purse.allocations AS
SELECT p.entry_id, p.user_id, p.asset, p.kind, p.order_id, p.credit_id, r.category, p.delta, p.created_at
FROM purse.entry_part p
LEFT JOIN purse.credit_record r
  ON r.user_id = CASE WHEN p.serial > 0 THEN p.user_id END AND r.id = p.credit_id AND r.serial = p.serial;

COMMENT ON VIEW purse.allocations IS 'Each journal entry''s delta, split into the grants and plain points that it moved.';
COMMENT ON COLUMN purse.allocations.entry_id IS 'The id in purse.journal.';
COMMENT ON COLUMN purse.allocations.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.allocations.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.allocations.kind IS 'The entry''s kind, or repayment where a grant''s points cover debt or come back from a claw-back.';
COMMENT ON COLUMN purse.allocations.order_id IS 'The order that the entry belongs to.';
COMMENT ON COLUMN purse.allocations.credit_id IS 'The id in purse.grants. NULL for plain points and debt.';
COMMENT ON COLUMN purse.allocations.category IS 'That grant''s category.';
COMMENT ON COLUMN purse.allocations.delta IS 'Never 0. An entry''s rows add up to its delta.';
COMMENT ON COLUMN purse.allocations.created_at IS 'The entry''s date.';

CREATE OR REPLACE VIEW purse.requests AS
SELECT idem_key, verb, user_id, asset, receipt_amount AS amount, status::purse.status AS status,
       CASE WHEN status = 'duplicate_order' THEN order_id
            WHEN kind IN ('order', 'hold', 'hold_renewal', 'capture', 'void') THEN order_id
            WHEN status = 'ok' THEN id END AS id,
       created_at
FROM purse.entry WHERE idem_key IS NOT NULL;

COMMENT ON VIEW purse.requests IS 'Every spent key, declines too, and how its call ended.';
COMMENT ON COLUMN purse.requests.idem_key IS 'The key.';
COMMENT ON COLUMN purse.requests.verb IS 'The function that spent it. A member of a batch is a place_order.';
COMMENT ON COLUMN purse.requests.user_id IS 'The user that the call named.';
COMMENT ON COLUMN purse.requests.asset IS 'The wallet''s asset; NULL if the call named an unknown order or credit.';
COMMENT ON COLUMN purse.requests.amount IS 'The receipt''s amount.';
COMMENT ON COLUMN purse.requests.status IS 'The receipt''s status.';
COMMENT ON COLUMN purse.requests.id IS 'The receipt''s id.';
COMMENT ON COLUMN purse.requests.created_at IS 'When the call was decided.';
