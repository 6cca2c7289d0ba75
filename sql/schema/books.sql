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
  purse_debt bigint,
  purse_undrawn bigint,
  purse_last_claw_back bigint,
  purse_next_period timestamptz,
  purse_limits bigint,
  purse_heat bigint[],
  PRIMARY KEY (user_id, asset),
  CONSTRAINT wallet_not_overdrawn CHECK (0 <= held AND held <= balance + coalesce(purse_shortfall, 0))
) WITH (fillfactor = 80);
CREATE INDEX wallet_credit_expiry ON purse.wallet (credit_expires_at) WHERE credit_expires_at IS NOT NULL;
CREATE INDEX wallet_next_expiry ON purse.wallet (purse_next_expiry) WHERE purse_next_expiry IS NOT NULL;

CREATE SEQUENCE purse.entry_id;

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
  purse_revoked bigint,
  purse_growth bigint,
  purse_expires_at timestamptz,
  purse_allowance text COLLATE "C",
  purse_every interval,
  purse_time_zone text COLLATE "C",
  purse_rollover bigint,
  purse_rows jsonb,
  PRIMARY KEY (id, user_id),
  CONSTRAINT entry_version UNIQUE (user_id, asset, version),
  CONSTRAINT entry_key UNIQUE (idem_key)
);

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
  purse_version bigint,
  purse_undrawn bigint,
  purse_paid_at timestamptz,
  PRIMARY KEY (id, user_id),
  CONSTRAINT order_not_overrefunded CHECK (0 <= refunded AND refunded <= amount)
);
CREATE INDEX order_state_held ON purse.order_state (user_id, asset, expires_at) WHERE state = 'held';

CREATE TABLE purse.order_ref (
  order_id bigint NOT NULL,
  user_id text COLLATE "C" NOT NULL,
  asset text COLLATE "C" NOT NULL,
  order_ref text COLLATE "C" NOT NULL,
  PRIMARY KEY (user_id, asset, order_ref)
);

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
