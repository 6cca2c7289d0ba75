-- Leases, as far as one connection can show. A lease is taken by committing, so unlike the other files this one
-- runs outside a transaction. Races are in tests/isolation/specs/lease_pin.spec and tests/leases.
\set ON_ERROR_STOP on
SET client_min_messages = warning;
SELECT * FROM no_plan();

-- Columns are found by name, wherever they stand.
ALTER TABLE purse.lease DROP COLUMN name_count, ADD COLUMN note bigint, ADD COLUMN name_count integer NOT NULL;

SELECT purse.acquire_lease('{b,a,b}', ttl => '1 hour') AS first \gset
SELECT results_eq('SELECT name COLLATE "default", token, expires_at - acquired_at FROM purse.leases ORDER BY 1',
  format($$VALUES ('a', %1$s::bigint, interval '1 hour'), ('b', %1$s, '1 hour')$$, :first),
  'a lease holds each of its names once, under one token');
SELECT is(purse.acquire_lease('{a}', '0'), NULL, 'a held name is refused, even to the connection that took it');
SELECT is(purse.acquire_lease('{c,b}', '20 ms'), NULL, 'a wait ends with NULL');
SELECT is_empty($$SELECT FROM purse.leases WHERE name = 'c'$$, 'a refused call takes none of its names');

SELECT is(purse.release_lease(:first + 1), false, 'another token releases nothing');
SELECT is(purse.renew_lease(:first + 1, '1 hour'), false, 'another token renews nothing');
SELECT throws_ok(format('SELECT purse.pin_lease(%s)', :first + 1), 'PU013', NULL, 'another token pins nothing');
SELECT lives_ok(format('SELECT purse.pin_lease(%1$s), purse.pin_lease(%1$s)', :first), 'the holder pins, twice too');
SELECT is(purse.renew_lease(:first, '2 hours'), true, 'the holder renews');
SELECT is((SELECT count(*) FROM purse.leases WHERE expires_at > now() + '119 minutes' AND acquired_at < now()),
  2::bigint, 'a renewal extends every name');

BEGIN;
SELECT purse.release_lease(:first) \gset
ROLLBACK;
SELECT is(purse.release_lease(:first), true, 'a release that is rolled back leaves the lease with its holder');
SELECT is(purse.release_lease(:first), false, 'a second release is false');
SELECT is_empty('SELECT FROM purse.lease', 'a released lease leaves no row');

SELECT purse.acquire_lease('{a,b}', '0', '1 microsecond') AS lapsed \gset
SELECT cmp_ok(:lapsed, '>', :first, 'the next holder gets a higher token');
SELECT is_empty('SELECT FROM purse.leases', 'an expired lease is not listed');
SELECT is(purse.renew_lease(:lapsed, '1 hour'), false, 'an expired lease cannot be renewed');
SELECT throws_ok(format('SELECT purse.pin_lease(%s)', :lapsed), 'PU013', NULL, 'an expired lease cannot be pinned');
SELECT purse.acquire_lease('{a}', '0', '1 hour') AS heir \gset
UPDATE purse.lease SET expires_at = now() + '1 hour' WHERE token = :lapsed;
SELECT is(purse.renew_lease(:lapsed, '1 hour'), false, 'a lease that lost a name stays lost if the clock steps back');
SELECT is(purse.release_lease(:lapsed), false, 'releasing a lost lease is false');
SELECT is((SELECT array_agg(token) FROM purse.leases), ARRAY[:heir::bigint], 'and leaves the new holder alone');

SELECT purse.acquire_lease('{abandoned}', '0', '1 microsecond') \gset
SELECT purse.forget_lease(:heir) \gset
CALL purse.maintain();
SELECT is((SELECT array_agg(token) FROM purse.lease), ARRAY[:heir::bigint], 'maintain deletes lapsed leases only');

SELECT isnt(purse.acquire_lease(ARRAY['A', 'a ', $$'); DROP TABLE purse.lease; --$$, '커피', repeat('x', 255)], '0'),
  NULL, 'names are any text, compared byte for byte');
SELECT isnt(purse.acquire_lease(ARRAY(SELECT generate_series(1, 64)::text)), NULL, '64 names are allowed');
SELECT purse.acquire_lease('{defaults}', NULL, NULL) \gset
SELECT is((SELECT expires_at - acquired_at FROM purse.lease WHERE name = 'defaults'), '5 s', 'NULL means the default');
SELECT is_empty($$SELECT FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()$$,
  'nothing stays locked between transactions');

SELECT purse.acquire_lease('{published}', '0', '1 hour') AS published \gset
CREATE PUBLICATION leases FOR TABLE purse.lease;
ALTER TABLE purse.lease REPLICA IDENTITY NOTHING;
SELECT throws_ok(format('SELECT purse.release_lease(%s)', :published), '55000', NULL,
  'a release that a subscriber could not follow is refused');
DROP PUBLICATION leases;

CREATE FUNCTION pg_temp.error_of(call text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE 'SELECT purse.' || call;
  RETURN 'no error';
EXCEPTION WHEN OTHERS THEN
  RETURN SQLSTATE || ' ' || SQLERRM;
END $$;
SELECT matches(pg_temp.error_of(call), '^22... .*\m' || argument, call || ' is refused by name') FROM (VALUES
  ($$acquire_lease(NULL)$$, 'names'),
  ($$acquire_lease('{}')$$, 'names'),
  ($$acquire_lease('{a,NULL}')$$, 'names'),
  ($$acquire_lease('{""}')$$, 'names'),
  ($$acquire_lease('{{a},{b}}')$$, 'names'),
  ($$acquire_lease(ARRAY[repeat('x', 256)])$$, 'names'),
  ($$acquire_lease(ARRAY(SELECT generate_series(1, 65)::text))$$, 'names'),
  ($$acquire_lease('{z}', '-1 ms')$$, 'wait'),
  ($$acquire_lease('{z}', '91 days')$$, 'wait'),
  ($$acquire_lease('{z}', '170000000 years')$$, 'wait'),
  ($$acquire_lease('{z}', ttl => '0')$$, 'ttl'),
  ($$acquire_lease('{z}', ttl => '91 days')$$, 'ttl'),
  ($$renew_lease(NULL, '1 s')$$, 'token'),
  ($$renew_lease(1, NULL)$$, 'ttl'),
  ($$renew_lease(1, '-1 s')$$, 'ttl'),
  ($$release_lease(NULL)$$, 'token'),
  ($$pin_lease(NULL)$$, 'token')) AS bad (call, argument);

SELECT * FROM finish();
