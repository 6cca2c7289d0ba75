-- The books. A plain order updates one purse.wallet row and inserts one purse.entry row; the other tables
-- are touched only by wallets that use holds, refunds, order refs or grants.
--
-- Every change to a wallet's rows, in any table, is made under the lock on its purse.wallet row and updates
-- that row. Every primary key has user_id in it, so that the tables can be sharded by user. There are no
-- foreign keys: one from entry to wallet makes many calls in one transaction quadratic.
--
-- Look an entry up by its id alone. Given user_id too, the planner may take entry_version for as good, and walk the
-- whole history of the one user who has a long one.
--
-- Columns that 0.1.0 had not are named purse_*, so that none meets a DBA's. Its rows have NULL or the default there.

CREATE TABLE purse.wallet (
  balance bigint NOT NULL DEFAULT 0,
  held bigint NOT NULL DEFAULT 0,
  expiring bigint NOT NULL DEFAULT 0,
  version bigint NOT NULL DEFAULT 0,
  last_position bigint NOT NULL DEFAULT 0,
  next_hold_expiry timestamptz,
  credit_id bigint,
  credit_expires_at timestamptz,
  credit_remaining bigint,
  frozen boolean NOT NULL DEFAULT false,
  user_id text COLLATE "C" NOT NULL,
  asset text COLLATE "C" NOT NULL,
  purse_overdraft bigint,
  purse_shortfall bigint,
  purse_pending bigint,
  purse_next_start timestamptz,
  purse_next_expiry timestamptz,
  purse_grants bigint,
  purse_credit_priority bigint,
  purse_credit_serial bigint,
  PRIMARY KEY (user_id, asset),
  CONSTRAINT wallet_not_overdrawn CHECK (0 <= held AND held <= balance + coalesce(purse_shortfall, 0))
) WITH (fillfactor = 80);
CREATE INDEX wallet_credit_expiry ON purse.wallet (credit_expires_at) WHERE credit_expires_at IS NOT NULL;
CREATE INDEX wallet_next_expiry ON purse.wallet (purse_next_expiry) WHERE purse_next_expiry IS NOT NULL;

COMMENT ON TABLE purse.wallet IS 'Internal: wallets as booked. Read purse.wallets, which counts due expiries too.';
COMMENT ON COLUMN purse.wallet.balance IS 'The sum of the wallet''s journal deltas.';
COMMENT ON COLUMN purse.wallet.held IS 'The part of the balance that is on hold.';
COMMENT ON COLUMN purse.wallet.expiring IS
  'The free points of grants: credit_remaining plus the purse.later_credit rows.';
COMMENT ON COLUMN purse.wallet.version IS 'The number of the wallet''s journal entries.';
COMMENT ON COLUMN purse.wallet.last_position IS 'The outbox position of the last entry; see purse.event.position.';
COMMENT ON COLUMN purse.wallet.next_hold_expiry IS 'No hold expires before this. NULL without holds.';
COMMENT ON COLUMN purse.wallet.credit_id IS
  'The free grant that is spent first. It lives here so that an order that it covers touches no other table.';
COMMENT ON COLUMN purse.wallet.credit_expires_at IS 'When that grant expires; infinity if never.';
COMMENT ON COLUMN purse.wallet.credit_remaining IS 'What is left of that grant, neither spent nor held.';
COMMENT ON COLUMN purse.wallet.frozen IS 'Whether spending is blocked.';
COMMENT ON COLUMN purse.wallet.user_id IS 'The owner.';
COMMENT ON COLUMN purse.wallet.asset IS 'What the wallet counts.';
COMMENT ON COLUMN purse.wallet.purse_overdraft IS 'How far the wallet may spend below zero. NULL for 0.';
COMMENT ON COLUMN purse.wallet.purse_shortfall IS
  'How far the verbs have left the balance below what is held; NULL if not at all. The CHECK allows that much and no more.';
COMMENT ON COLUMN purse.wallet.purse_pending IS
  'The sum of purse.credit_record.pending, which is no part of the balance. NULL for 0.';
COMMENT ON COLUMN purse.wallet.purse_next_start IS 'No pending grant starts before this. NULL without any.';
COMMENT ON COLUMN purse.wallet.purse_next_expiry IS
  'When the first free grant expires, if that is before credit_expires_at.';
COMMENT ON COLUMN purse.wallet.purse_grants IS 'The serial of the wallet''s last grant.';
COMMENT ON COLUMN purse.wallet.purse_credit_priority IS 'The priority of the grant in credit_id. NULL for 50.';
COMMENT ON COLUMN purse.wallet.purse_credit_serial IS 'The serial of the grant in credit_id. NULL for 0.';

CREATE SEQUENCE purse.entry_id;
COMMENT ON SEQUENCE purse.entry_id IS 'Ids of entries and orders. They have gaps.';

CREATE TABLE purse.entry (
  id bigint NOT NULL,
  created_at timestamptz NOT NULL,
  version bigint,
  delta bigint,
  balance bigint,
  order_id bigint,
  asked bigint,
  receipt_amount bigint,
  receipt_balance bigint,
  receipt_available bigint,
  receipt_version bigint,
  source_id bigint,
  user_id text COLLATE "C" NOT NULL,
  asset text COLLATE "C",
  kind text,
  verb text,
  status text,
  idem_key text COLLATE "C",
  body_hash text COLLATE "C",
  order_ref text COLLATE "C",
  counterparty text COLLATE "C",
  details jsonb,
  credit_ids bigint[],
  credit_expiries timestamptz[],
  credit_amounts bigint[],
  purse_serials bigint[],
  purse_repaid_ids bigint[],
  purse_repaid_serials bigint[],
  purse_repaid_amounts bigint[],
  purse_since_0_2 boolean,
  purse_claw_back boolean,
  purse_credit_id bigint,
  purse_priority bigint,
  purse_category text COLLATE "C",
  purse_payees text[] COLLATE "C",
  purse_parts bigint[],
  PRIMARY KEY (id, user_id),
  CONSTRAINT entry_version UNIQUE (user_id, asset, version),
  CONSTRAINT entry_key UNIQUE (idem_key)
);

COMMENT ON TABLE purse.entry IS
  'Internal, append-only: movements (kind is set) and spent keys (idem_key is set). A call that succeeds is both; '
  'a decline is only a key; an expiry or an incoming transfer is only a movement.';
COMMENT ON COLUMN purse.entry.id IS 'From purse.entry_id. An order''s id is that of its order or hold entry.';
COMMENT ON COLUMN purse.entry.created_at IS 'The clock once the wallet was locked; for an expiry, its moment.';
COMMENT ON COLUMN purse.entry.version IS 'The movement''s number within its wallet, from 1 without gaps.';
COMMENT ON COLUMN purse.entry.delta IS 'The change to the balance.';
COMMENT ON COLUMN purse.entry.balance IS 'The balance after the movement.';
COMMENT ON COLUMN purse.entry.order_id IS 'The order made or named; for duplicate_order, the earlier order.';
COMMENT ON COLUMN purse.entry.asked IS 'The amount as passed; NULL if left to its default.';
COMMENT ON COLUMN purse.entry.receipt_amount IS 'The receipt''s amount, for replays.';
COMMENT ON COLUMN purse.entry.receipt_balance IS 'The receipt''s balance, for replays.';
COMMENT ON COLUMN purse.entry.receipt_available IS 'The receipt''s available, for replays.';
COMMENT ON COLUMN purse.entry.receipt_version IS 'The receipt''s version, for replays.';
COMMENT ON COLUMN purse.entry.source_id IS
  'For transfer_in or a payee''s entry, the other user''s entry. For an expiry or a start, the entry that made the grant. For duplicate_order, the order that was named.';
COMMENT ON COLUMN purse.entry.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.entry.asset IS 'The wallet''s asset; NULL only with unknown_order or unknown_credit.';
COMMENT ON COLUMN purse.entry.kind IS 'The kind of movement; NULL for a decline.';
COMMENT ON COLUMN purse.entry.verb IS 'The function that spent the key.';
COMMENT ON COLUMN purse.entry.status IS 'The receipt''s status, for replays.';
COMMENT ON COLUMN purse.entry.idem_key IS 'The key that the call spent.';
COMMENT ON COLUMN purse.entry.body_hash IS 'As passed.';
COMMENT ON COLUMN purse.entry.order_ref IS 'As passed.';
COMMENT ON COLUMN purse.entry.counterparty IS 'The other user of a transfer; in a payee''s entry, the payer.';
COMMENT ON COLUMN purse.entry.details IS 'As passed, until redacted. Declines keep none.';
COMMENT ON COLUMN purse.entry.credit_ids IS
  'The grants that share in the delta, or in what a hold sets aside; the rest is plain. 0.1.0 listed them only for orders and holds.';
COMMENT ON COLUMN purse.entry.credit_expiries IS 'When each of credit_ids expires.';
COMMENT ON COLUMN purse.entry.credit_amounts IS 'The share of each of credit_ids, without a sign.';
COMMENT ON COLUMN purse.entry.purse_serials IS 'The serial of each of credit_ids. NULL if all are 0.';
COMMENT ON COLUMN purse.entry.purse_repaid_ids IS
  'The grants whose points became plain here, to repay debt or to undo a claw-back.';
COMMENT ON COLUMN purse.entry.purse_repaid_serials IS 'The serial of each of purse_repaid_ids.';
COMMENT ON COLUMN purse.entry.purse_repaid_amounts IS 'How much each of purse_repaid_ids gave.';
COMMENT ON COLUMN purse.entry.purse_since_0_2 IS
  'True for a key that 0.1.0 did not spend. That stored no credit_id, and no record of a dated credit.';
COMMENT ON COLUMN purse.entry.purse_claw_back IS 'As passed. NULL for false.';
COMMENT ON COLUMN purse.entry.purse_credit_id IS 'As passed.';
COMMENT ON COLUMN purse.entry.purse_priority IS 'As passed to grant_credit, or its default.';
COMMENT ON COLUMN purse.entry.purse_category IS 'As passed.';
COMMENT ON COLUMN purse.entry.purse_payees IS 'The to_user_ids of a payment or its refund.';
COMMENT ON COLUMN purse.entry.purse_parts IS 'The amounts of a payment or its refund.';

CREATE TABLE purse.order_state (
  id bigint NOT NULL,
  amount bigint NOT NULL,
  refunded bigint NOT NULL,
  expires_at timestamptz,
  user_id text COLLATE "C" NOT NULL,
  asset text COLLATE "C" NOT NULL,
  state text NOT NULL CHECK (state IN ('paid', 'held', 'voided', 'expired')),
  order_ref text COLLATE "C",
  credit_ids bigint[],
  credit_expiries timestamptz[],
  credit_amounts bigint[],
  purse_serials bigint[],
  purse_returned bigint[],
  PRIMARY KEY (id, user_id),
  CONSTRAINT order_not_overrefunded CHECK (0 <= refunded AND refunded <= amount)
);
CREATE INDEX order_state_held ON purse.order_state (user_id, asset, expires_at) WHERE state = 'held';

COMMENT ON TABLE purse.order_state IS
  'Internal: holds and refunded orders, as booked. An order without a row here is paid and unrefunded.';
COMMENT ON COLUMN purse.order_state.id IS 'The order''s entry.';
COMMENT ON COLUMN purse.order_state.amount IS 'What is held or paid; after a capture, what was captured.';
COMMENT ON COLUMN purse.order_state.refunded IS 'The sum of its refunds.';
COMMENT ON COLUMN purse.order_state.expires_at IS 'When the hold lapses, or would have. NULL if never held.';
COMMENT ON COLUMN purse.order_state.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.order_state.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.order_state.state IS 'paid, held, voided or expired.';
COMMENT ON COLUMN purse.order_state.order_ref IS 'As on the order''s entry, so that a hold can lapse without reading it.';
COMMENT ON COLUMN purse.order_state.credit_ids IS
  'As on the order''s entry, then what finish_order drew. An id of 0 stands for plain points between the two.';
COMMENT ON COLUMN purse.order_state.credit_expiries IS 'When each of credit_ids expires.';
COMMENT ON COLUMN purse.order_state.credit_amounts IS 'How much was drawn from each of credit_ids.';
COMMENT ON COLUMN purse.order_state.purse_serials IS 'The serial of each of credit_ids. NULL if all are 0.';
COMMENT ON COLUMN purse.order_state.purse_returned IS
  'Of a payment: what each of its entry''s purse_payees has returned.';

CREATE TABLE purse.order_ref (
  order_id bigint NOT NULL,
  user_id text COLLATE "C" NOT NULL,
  asset text COLLATE "C" NOT NULL,
  order_ref text COLLATE "C" NOT NULL,
  PRIMARY KEY (user_id, asset, order_ref)
);

COMMENT ON TABLE purse.order_ref IS 'Internal: the order refs that are paid or held now.';
COMMENT ON COLUMN purse.order_ref.order_id IS 'The order that has the ref.';
COMMENT ON COLUMN purse.order_ref.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.order_ref.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.order_ref.order_ref IS 'The caller''s order number.';

CREATE TABLE purse.later_credit (
  id bigint NOT NULL,
  expires_at timestamptz NOT NULL,
  remaining bigint NOT NULL CHECK (remaining > 0),
  user_id text COLLATE "C" NOT NULL,
  asset text COLLATE "C" NOT NULL,
  purse_serial bigint NOT NULL DEFAULT 0,
  purse_priority bigint NOT NULL DEFAULT 50,
  PRIMARY KEY (user_id, asset, expires_at, id, purse_serial)
);
CREATE INDEX later_credit_spending ON purse.later_credit (user_id, asset, purse_priority, expires_at, purse_serial, id);

COMMENT ON TABLE purse.later_credit IS
  'Internal: a wallet''s free grants but the one to be spent first, which is on its purse.wallet row.';
COMMENT ON COLUMN purse.later_credit.id IS 'The entry that brought the credit. A transfer can bring several.';
COMMENT ON COLUMN purse.later_credit.expires_at IS 'When it expires; infinity if never.';
COMMENT ON COLUMN purse.later_credit.remaining IS 'What is neither spent nor held.';
COMMENT ON COLUMN purse.later_credit.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.later_credit.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.later_credit.purse_serial IS 'See purse.credit_record.serial.';
COMMENT ON COLUMN purse.later_credit.purse_priority IS 'The lowest is spent first.';
