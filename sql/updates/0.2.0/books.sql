-- The columns for grants, debt and payments. None needs a table rewritten.

ALTER TABLE purse.wallet
  ADD COLUMN purse_overdraft bigint,
  ADD COLUMN purse_shortfall bigint,
  ADD COLUMN purse_pending bigint,
  ADD COLUMN purse_next_start timestamptz,
  ADD COLUMN purse_next_expiry timestamptz,
  ADD COLUMN purse_grants bigint,
  ADD COLUMN purse_credit_priority bigint,
  ADD COLUMN purse_credit_serial bigint;
ALTER TABLE purse.wallet DROP CONSTRAINT IF EXISTS wallet_not_overdrawn;
ALTER TABLE purse.wallet ADD CONSTRAINT wallet_not_overdrawn CHECK (0 <= held AND held <= balance + coalesce(purse_shortfall, 0));
CREATE INDEX wallet_next_expiry ON purse.wallet (purse_next_expiry) WHERE purse_next_expiry IS NOT NULL;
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

ALTER TABLE purse.entry
  ADD COLUMN purse_serials bigint[],
  ADD COLUMN purse_repaid_ids bigint[],
  ADD COLUMN purse_repaid_serials bigint[],
  ADD COLUMN purse_repaid_amounts bigint[],
  ADD COLUMN purse_since_0_2 boolean,
  ADD COLUMN purse_claw_back boolean,
  ADD COLUMN purse_credit_id bigint,
  ADD COLUMN purse_priority bigint,
  ADD COLUMN purse_category text COLLATE "C",
  ADD COLUMN purse_payees text[] COLLATE "C",
  ADD COLUMN purse_parts bigint[];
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

ALTER TABLE purse.order_state
  ADD COLUMN purse_serials bigint[],
  ADD COLUMN purse_returned bigint[];
COMMENT ON COLUMN purse.order_state.purse_serials IS 'The serial of each of credit_ids. NULL if all are 0.';
COMMENT ON COLUMN purse.order_state.purse_returned IS
  'Of a payment: what each of its entry''s purse_payees has returned.';

ALTER TABLE purse.later_credit
  ADD COLUMN purse_serial bigint NOT NULL DEFAULT 0,
  ADD COLUMN purse_priority bigint NOT NULL DEFAULT 50;
ALTER TABLE purse.later_credit DROP CONSTRAINT later_credit_pkey;
ALTER TABLE purse.later_credit ADD CONSTRAINT later_credit_pkey PRIMARY KEY (user_id, asset, expires_at, id, purse_serial);
CREATE INDEX later_credit_spending ON purse.later_credit (user_id, asset, purse_priority, expires_at, purse_serial, id);
COMMENT ON COLUMN purse.later_credit.purse_serial IS 'See purse.credit_record.serial.';
COMMENT ON COLUMN purse.later_credit.purse_priority IS 'The lowest is spent first.';

COMMENT ON COLUMN purse.wallet.expiring IS
  'The free points of grants: credit_remaining plus the purse.later_credit rows.';
COMMENT ON COLUMN purse.wallet.credit_id IS
  'The free grant that is spent first. It lives here so that an order that it covers touches no other table.';
COMMENT ON COLUMN purse.wallet.credit_expires_at IS 'When that grant expires; infinity if never.';
COMMENT ON COLUMN purse.wallet.credit_remaining IS 'What is left of that grant, neither spent nor held.';
COMMENT ON COLUMN purse.entry.source_id IS
  'For transfer_in or a payee''s entry, the other user''s entry. For an expiry or a start, the entry that made the grant. For duplicate_order, the order that was named.';
COMMENT ON COLUMN purse.entry.asset IS 'The wallet''s asset; NULL only with unknown_order or unknown_credit.';
COMMENT ON COLUMN purse.entry.counterparty IS 'The other user of a transfer; in a payee''s entry, the payer.';
COMMENT ON COLUMN purse.entry.credit_ids IS
  'The grants that share in the delta, or in what a hold sets aside; the rest is plain. 0.1.0 listed them only for orders and holds.';
COMMENT ON COLUMN purse.entry.credit_amounts IS 'The share of each of credit_ids, without a sign.';
COMMENT ON COLUMN purse.order_state.credit_ids IS
  'As on the order''s entry, then what finish_order drew. An id of 0 stands for plain points between the two.';
COMMENT ON COLUMN purse.order_state.credit_expiries IS 'When each of credit_ids expires.';
COMMENT ON COLUMN purse.order_state.credit_amounts IS 'How much was drawn from each of credit_ids.';
COMMENT ON TABLE purse.later_credit IS
  'Internal: a wallet''s free grants but the one to be spent first, which is on its purse.wallet row.';
COMMENT ON COLUMN purse.later_credit.expires_at IS 'When it expires; infinity if never.';
