-- What 0.3.0 changes in the tables and types, in both editions.
--
-- An update from 0.1.0 takes the tables that 0.2.0 added from today's sql/schema, so a change to one of those must
-- find nothing to do there: write ADD COLUMN IF NOT EXISTS.

ALTER TYPE purse.status ADD VALUE 'over_limit';

ALTER TABLE purse.wallet
  ADD COLUMN purse_debt bigint,
  ADD COLUMN purse_undrawn bigint,
  ADD COLUMN purse_last_claw_back bigint,
  ADD COLUMN purse_next_period timestamptz,
  ADD COLUMN purse_limits bigint,
  ADD COLUMN purse_heat bigint[];

ALTER TABLE purse.entry
  ADD COLUMN purse_revoked bigint,
  ADD COLUMN purse_growth bigint,
  ADD COLUMN purse_expires_at timestamptz,
  ADD COLUMN purse_allowance text COLLATE "C",
  ADD COLUMN purse_every interval,
  ADD COLUMN purse_time_zone text COLLATE "C",
  ADD COLUMN purse_rollover bigint,
  ADD COLUMN purse_rows jsonb;

ALTER TABLE purse.order_state
  ADD COLUMN purse_version bigint,
  ADD COLUMN purse_undrawn bigint,
  ADD COLUMN purse_paid_at timestamptz;

ALTER TABLE purse.credit_record
  ADD COLUMN IF NOT EXISTS purse_waiting bigint,
  ADD COLUMN IF NOT EXISTS purse_waiting_version bigint,
  ADD COLUMN IF NOT EXISTS purse_allowance text COLLATE "C";
CREATE INDEX IF NOT EXISTS credit_record_category ON purse.credit_record (user_id, asset, category, expires_at)
  WHERE category IS NOT NULL;
