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

ALTER TABLE purse.order_state
  ADD COLUMN purse_serials bigint[],
  ADD COLUMN purse_returned bigint[];

ALTER TABLE purse.later_credit
  ADD COLUMN purse_serial bigint NOT NULL DEFAULT 0,
  ADD COLUMN purse_priority bigint NOT NULL DEFAULT 50;
ALTER TABLE purse.later_credit DROP CONSTRAINT later_credit_pkey;
ALTER TABLE purse.later_credit ADD CONSTRAINT later_credit_pkey PRIMARY KEY (user_id, asset, expires_at, id, purse_serial);
CREATE INDEX later_credit_spending ON purse.later_credit (user_id, asset, purse_priority, expires_at, purse_serial, id);
