-- Storage for leases. The extension finds the two indexes by name.

CREATE SEQUENCE purse.lease_token AS bigint CACHE 1;
COMMENT ON SEQUENCE purse.lease_token IS
  'Internal: fencing tokens. CACHE must stay 1, or a later holder could get a lower token.';

CREATE TABLE purse.lease (
  token       bigint      NOT NULL,
  acquired_at timestamptz NOT NULL,
  expires_at  timestamptz NOT NULL,
  name_count  integer     NOT NULL,
  name        text COLLATE "C" CONSTRAINT lease_pkey PRIMARY KEY
);
CREATE INDEX lease_by_token ON purse.lease (token);

COMMENT ON TABLE purse.lease IS
  'Internal: one row per leased name. An expired row stays until its name is taken again or purse.maintain() runs.';
COMMENT ON COLUMN purse.lease.token IS 'The holder''s token, shared by all names of one lease.';
COMMENT ON COLUMN purse.lease.acquired_at IS 'When the lease was taken.';
COMMENT ON COLUMN purse.lease.expires_at IS 'When the lease lapses unless it is renewed.';
COMMENT ON COLUMN purse.lease.name_count IS
  'How many names the lease took. With fewer rows left it is lost, even if the clock steps back.';
COMMENT ON COLUMN purse.lease.name IS 'The leased name, compared byte for byte.';
