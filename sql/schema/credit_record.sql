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
  PRIMARY KEY (user_id, id, serial),
  CONSTRAINT credit_not_overrevoked CHECK (0 <= clawed AND clawed <= revoked AND revoked <= amount)
);
CREATE INDEX credit_record_pending ON purse.credit_record (user_id, asset, starts_at, id) WHERE pending > 0;

COMMENT ON TABLE purse.credit_record IS
  'Internal: every grant, used up or not. A plain credit, or one that 0.1.0 made, is here once it is revoked.';
COMMENT ON COLUMN purse.credit_record.id IS 'The entry that brought the credit.';
COMMENT ON COLUMN purse.credit_record.serial IS
  'Counts the wallet''s grants from 1, so the lower is the older. 0 for a credit that got its row when it was revoked.';
COMMENT ON COLUMN purse.credit_record.amount IS 'What was granted.';
COMMENT ON COLUMN purse.credit_record.priority IS 'The lowest is spent first.';
COMMENT ON COLUMN purse.credit_record.starts_at IS 'From when it counts.';
COMMENT ON COLUMN purse.credit_record.expires_at IS
  'When it expires; infinity if never. NULL for a plain credit, which is no grant.';
COMMENT ON COLUMN purse.credit_record.pending IS 'What is not yet booked as started.';
COMMENT ON COLUMN purse.credit_record.revoked IS 'The sum of its revocations.';
COMMENT ON COLUMN purse.credit_record.clawed IS
  'What a claw-back took from plain points, less the points that have come back since.';
COMMENT ON COLUMN purse.credit_record.expired IS 'The sum of its booked expiries.';
COMMENT ON COLUMN purse.credit_record.by_transfer IS 'Whether a transfer brought it.';
COMMENT ON COLUMN purse.credit_record.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.credit_record.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.credit_record.category IS 'The caller''s label.';
