-- The leases that are held.

CREATE OR REPLACE VIEW purse.leases AS
SELECT name, token, acquired_at, expires_at
FROM purse.lease
WHERE expires_at > pg_catalog.clock_timestamp();
COMMENT ON VIEW purse.leases IS 'The names that are leased now.';
COMMENT ON COLUMN purse.leases.name IS 'The leased name.';
COMMENT ON COLUMN purse.leases.token IS 'The holder''s token. A later holder of the name gets a higher one.';
COMMENT ON COLUMN purse.leases.acquired_at IS 'When the lease was taken.';
COMMENT ON COLUMN purse.leases.expires_at IS 'When the lease lapses unless it is renewed.';
