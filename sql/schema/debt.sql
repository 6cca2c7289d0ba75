-- What a call could not draw from free points, who owes it, and what has covered it since. A wallet that has never
-- been in debt has no row here.

CREATE TABLE purse.debt (
  version bigint NOT NULL,
  owner_id bigint NOT NULL,
  owner_serial bigint NOT NULL,
  owed bigint NOT NULL CHECK (owed >= 0),
  user_id text COLLATE "C" NOT NULL,
  asset text COLLATE "C" NOT NULL,
  owner text NOT NULL CHECK (owner IN ('order', 'claw_back', 'none')),
  credit_ids bigint[],
  credit_expiries timestamptz[],
  credit_amounts bigint[],
  purse_serials bigint[],
  PRIMARY KEY (user_id, asset, owner_id, owner_serial, version)
);
CREATE INDEX debt_owed ON purse.debt (user_id, asset, version, owner_serial) WHERE owed > 0;
CREATE INDEX debt_claw_back ON purse.debt (user_id, asset) WHERE owner = 'claw_back';
