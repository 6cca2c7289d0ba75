-- Leases. Each name has a transaction-level advisory lock. Whoever acts for a lease shares it; an acquirer needs it
-- alone, and never waits for it. So a pin keeps acquirers out and lets renewals by. Acquirers poll, in no order.

CREATE OR REPLACE FUNCTION purse.lease_lock(name text) RETURNS bigint
LANGUAGE sql IMMUTABLE RETURN pg_catalog.hashtextextended(name COLLATE "C", 20570);
COMMENT ON FUNCTION purse.lease_lock IS 'Internal: the key of the advisory lock of a lease''s name.';

CREATE OR REPLACE FUNCTION purse.try_lease(names text[], ttl interval) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  new_token bigint;
  moment timestamptz := clock_timestamp();
  taken bigint;
BEGIN
  -- An old snapshot shows a released lease too. Only the unique index knows better.
  IF NOT purse.keeps_one_snapshot()
     AND EXISTS (SELECT FROM purse.lease l WHERE l.name = ANY (names) AND l.expires_at > moment) THEN
    RETURN NULL;
  END IF;
  IF NOT (SELECT bool_and(pg_try_advisory_xact_lock(purse.lease_lock(wanted))) FROM unnest(names) wanted) THEN
    RAISE lock_not_available;
  END IF;

  moment := clock_timestamp();
  DELETE FROM purse.lease l WHERE l.name = ANY (names) AND l.expires_at <= moment;
  new_token := nextval('purse.lease_token');
  INSERT INTO purse.lease (token, acquired_at, expires_at, name_count, name)
  SELECT new_token, moment, moment + ttl, cardinality(names), wanted FROM unnest(names) wanted
  ON CONFLICT DO NOTHING;
  GET DIAGNOSTICS taken = ROW_COUNT;
  IF taken < cardinality(names) THEN
    RAISE lock_not_available;
  END IF;
  RETURN new_token;
EXCEPTION WHEN lock_not_available THEN
  RETURN NULL;
END $$;
COMMENT ON FUNCTION purse.try_lease IS 'Internal: takes all the names and returns a token, or keeps no row and no lock.';

CREATE OR REPLACE FUNCTION purse.acquire_lease(
  names text[], wait interval DEFAULT '3 seconds', ttl interval DEFAULT '5 seconds')
RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  give_up_at timestamptz;
  pause interval := interval '1 ms';
  token bigint;
BEGIN
  IF names IS NULL THEN
    RAISE null_value_not_allowed USING MESSAGE = 'names must not be null';
  ELSIF array_ndims(names) IS DISTINCT FROM 1 OR cardinality(names) > 64 THEN
    RAISE invalid_parameter_value USING MESSAGE = 'names must be a list of 1 to 64 names';
  END IF;
  names := ARRAY(SELECT DISTINCT purse.checked_name(wanted, 'each of names') COLLATE "C" FROM unnest(names) wanted);
  give_up_at := clock_timestamp() + purse.checked_duration(coalesce(wait, '3 seconds'), 'wait', true);
  ttl := purse.checked_duration(coalesce(ttl, '5 seconds'), 'ttl', false);
  PERFORM purse.require_writable('acquire_lease');

  LOOP
    token := purse.try_lease(names COLLATE "C", ttl);
    EXIT WHEN token IS NOT NULL OR clock_timestamp() >= give_up_at;
    PERFORM pg_sleep_until(least(clock_timestamp() + pause, give_up_at));
    pause := least(2 * pause, '20 ms');
  END LOOP;
  -- If a crash undid this commit, the next holder would be given the same token.
  IF token IS NOT NULL AND current_setting('synchronous_commit') = 'off' THEN
    PERFORM set_config('synchronous_commit', 'local', true);
  END IF;
  RETURN token;
END $$;
COMMENT ON FUNCTION purse.acquire_lease(text[], interval, interval) IS
  'Takes all the names (at most 64) for ttl, or none. Returns a token, or NULL once wait has passed. Call it outside a transaction block.';

-- An acquirer may take expired names while this waits for their locks, so it reads the rows again.
CREATE OR REPLACE FUNCTION purse.share_lease(token bigint) RETURNS timestamptz
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF token IS NULL THEN
    RAISE null_value_not_allowed USING MESSAGE = 'token must not be null';
  END IF;
  PERFORM pg_advisory_xact_lock_shared(purse.lease_lock(l.name)) FROM purse.lease l WHERE l.token = share_lease.token;
  RETURN (SELECT min(l.expires_at) FROM purse.lease l WHERE l.token = share_lease.token
          HAVING count(*) = min(l.name_count));
END $$;
COMMENT ON FUNCTION purse.share_lease IS
  'Internal: keeps acquirers off a lease''s names. Returns when it expires, or NULL if it has lost a name.';

CREATE OR REPLACE FUNCTION purse.lock_lease(token bigint) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM purse.share_lease(token);
  PERFORM FROM purse.lease l WHERE l.token = lock_lease.token ORDER BY l.name FOR NO KEY UPDATE;
  RETURN coalesce(purse.share_lease(token) > clock_timestamp(), false);
END $$;
COMMENT ON FUNCTION purse.lock_lease IS 'Internal: locks what is left of a lease for a change, and says whether it is held.';

CREATE OR REPLACE FUNCTION purse.renew_lease(token bigint, ttl interval) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  span constant interval := purse.checked_duration(ttl, 'ttl', false);
BEGIN
  PERFORM purse.require_writable('renew_lease');
  IF NOT purse.lock_lease(token) THEN
    RETURN false;
  END IF;
  UPDATE purse.lease l SET expires_at = (SELECT clock_timestamp() + span) WHERE l.token = renew_lease.token;
  RETURN FOUND;
END $$;
COMMENT ON FUNCTION purse.renew_lease(bigint, interval) IS
  'Makes the lease last for ttl from now. False once it has expired or been released.';

CREATE OR REPLACE FUNCTION purse.release_lease(token bigint) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  held boolean;
BEGIN
  PERFORM purse.require_writable('release_lease');
  held := purse.lock_lease(token);
  DELETE FROM purse.lease l WHERE l.token = release_lease.token;
  RETURN held AND FOUND;
END $$;
COMMENT ON FUNCTION purse.release_lease(bigint) IS 'Gives the lease up. False if the token no longer held it.';

-- A row lock fails on a row that has changed since the snapshot: FOR KEY SHARE if it was deleted, and FOR SHARE if it
-- was renewed too. The locks are rolled back, so that they hold up no renewal or release.
CREATE OR REPLACE FUNCTION purse.unseen_lease_change(token bigint) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  change text := 'lost';
BEGIN
  PERFORM FROM purse.lease l WHERE l.token = unseen_lease_change.token ORDER BY l.name FOR KEY SHARE;
  change := 'renewed';
  PERFORM FROM purse.lease l WHERE l.token = unseen_lease_change.token ORDER BY l.name FOR SHARE NOWAIT;
  change := NULL;
  RAISE serialization_failure;
EXCEPTION
  WHEN serialization_failure THEN
    RETURN change;
  WHEN lock_not_available THEN
    IF change = 'lost' THEN
      RAISE;
    END IF;
    RETURN change;
END $$;
COMMENT ON FUNCTION purse.unseen_lease_change IS
  'Internal: what has become of a lease since the transaction''s snapshot: lost, renewed, or NULL for nothing.';

CREATE OR REPLACE FUNCTION purse.pin_lease(token bigint) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  held boolean;
BEGIN
  IF pg_is_in_recovery() THEN
    RAISE read_only_sql_transaction USING MESSAGE = 'cannot execute pin_lease() during recovery';
  END IF;
  held := purse.share_lease(token) > clock_timestamp();
  -- The new expiry is out of sight, but nobody has taken the names, and now nobody can.
  IF held IS NOT NULL AND purse.keeps_one_snapshot() THEN
    held := coalesce(purse.unseen_lease_change(token) = 'renewed', held);
  END IF;
  IF held IS NOT TRUE THEN
    RAISE SQLSTATE 'PU013' USING
      MESSAGE = format('lease %s is not held', token),
      DETAIL = 'It has expired or been released, and someone else may have its names.',
      HINT = 'Roll back and acquire the lease again. For long work, renew it or use a longer ttl.';
  END IF;
END $$;
COMMENT ON FUNCTION purse.pin_lease(bigint) IS
  'Raises PU013 unless the lease is held. Then no one else gets its names until this transaction ends.';

CREATE OR REPLACE FUNCTION purse.forget_lease(token bigint) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = 1 AS $$
BEGIN
  IF NOT purse.lock_lease(token) THEN
    DELETE FROM purse.lease l WHERE l.token = forget_lease.token;
  END IF;
EXCEPTION WHEN lock_not_available OR serialization_failure THEN
  RETURN;
END $$;
COMMENT ON FUNCTION purse.forget_lease(bigint) IS
  'Internal: deletes the rows of a lease if it has expired and nobody is working on it.';
