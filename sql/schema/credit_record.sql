-- The terms and totals of credits. What is free of a grant is in purse.wallet and purse.later_credit instead, so an
-- order neither reads nor writes this table.

CREATE TABLE purse.credit_record (
  id bigint NOT NULL,
  serial bigint NOT NULL,
  amount bigint NOT NULL,
  priority bigint NOT NULL,
  starts_at timestamptz NOT NULL,
  expires_at timestamptz,
  pending bigint NOT NULL,
  revoked bigint NOT NULL,
  clawed bigint NOT NULL,
  expired bigint NOT NULL,
  by_transfer boolean NOT NULL,
  user_id text COLLATE "C" NOT NULL,
  asset text COLLATE "C" NOT NULL,
  category text COLLATE "C",
  purse_waiting bigint,
  purse_waiting_version bigint,
  purse_allowance text COLLATE "C",
  PRIMARY KEY (user_id, id, serial),
  CONSTRAINT credit_not_overrevoked CHECK (0 <= clawed AND clawed <= revoked AND revoked <= amount)
);
CREATE INDEX credit_record_pending ON purse.credit_record (user_id, asset, starts_at, id) WHERE pending > 0;
CREATE INDEX credit_record_category ON purse.credit_record (user_id, asset, category, expires_at)
  WHERE category IS NOT NULL;
