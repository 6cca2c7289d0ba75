-- Allowances. The points of each period are ordinary grants, which name their allowance.

CREATE TABLE purse.allowance (
  credit_id bigint NOT NULL,
  amount bigint NOT NULL CHECK (amount >= 0),
  rollover bigint NOT NULL CHECK (rollover >= 0),
  priority bigint NOT NULL,
  every interval NOT NULL,
  anchor timestamptz NOT NULL,
  ends_at timestamptz,
  period bigint NOT NULL,
  renews_at timestamptz,
  period_start timestamptz,
  running_until timestamptz,
  user_id text COLLATE "C" NOT NULL,
  asset text COLLATE "C" NOT NULL,
  name text COLLATE "C" NOT NULL,
  time_zone text COLLATE "C" NOT NULL,
  category text COLLATE "C" NOT NULL,
  PRIMARY KEY (user_id, asset, name)
);

CREATE INDEX credit_record_allowance ON purse.credit_record (user_id, asset, purse_allowance, starts_at)
  WHERE purse_allowance IS NOT NULL;
