-- Storage for leases. The extension finds the two indexes by name.

CREATE SEQUENCE purse.lease_token AS bigint CACHE 1;

CREATE TABLE purse.lease (
  token       bigint      NOT NULL,
  acquired_at timestamptz NOT NULL,
  expires_at  timestamptz NOT NULL,
  name_count  integer     NOT NULL,
  name        text COLLATE "C" CONSTRAINT lease_pkey PRIMARY KEY
);
CREATE INDEX lease_by_token ON purse.lease (token);
