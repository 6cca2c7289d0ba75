-- Limits, with what counts against each. A call finds those that match it by the start of the primary key, and changes
-- no indexed column.

CREATE TABLE purse.spending_limit (
  amount bigint NOT NULL CHECK (amount >= 0),
  spent bigint NOT NULL CHECK (spent >= 0),
  held bigint NOT NULL CHECK (held >= 0),
  window_start timestamptz NOT NULL,
  window_end timestamptz NOT NULL,
  every interval NOT NULL,
  anchor timestamptz NOT NULL,
  user_id text COLLATE "C" NOT NULL,
  asset text COLLATE "C" NOT NULL,
  tag text COLLATE "C" NOT NULL,
  value text COLLATE "C" NOT NULL,
  name text COLLATE "C" NOT NULL,
  time_zone text COLLATE "C" NOT NULL,
  PRIMARY KEY (user_id, asset, tag, value, name),
  CONSTRAINT spending_limit_name UNIQUE (user_id, asset, name)
) WITH (fillfactor = 80);
