-- purse.contention and hot wallets, without shared memory. extension/core/heat.cpp has the same rule, and
-- tests/verbs/waits_make_a_wallet_hot.sh holds both to it.
--
-- A call that waits or is stale leaves a note in a setting of its session. The session's next update of that wallet's row,
-- which is most often the same call's, adds the note to wallet.purse_heat. So no row is written for it, and other calls pay
-- only for a look at the setting. They need not be counted either, since the wallet's version does that.
--
-- Time is cut into slices of 10 seconds, and the window is the last six. purse_heat holds:
--
--   [1]          the slice at which the window ends
--   [2]          1 if the contended share was high then, else 0
--   [3], [4]     the wallet's version when the window began, and when the first window did
--   [5], [6]     all the contended calls, and the stale ones among them
--   [7], [8]     the sum of their waits and the longest, in microseconds
--   [9] to [14]  what [5] was when each slice of the window began, oldest first

DROP TYPE IF EXISTS purse.note CASCADE;

CREATE TYPE purse.note AS (
  queue integer, slice bigint, contended bigint, stale bigint, waited bigint, longest bigint, ends_in_a_wait boolean);
COMMENT ON TYPE purse.note IS 'Internal: a session''s contended calls on one wallet, which the wallet''s row does not have yet.';

CREATE OR REPLACE FUNCTION purse.slice_of(moment timestamptz) RETURNS bigint
LANGUAGE sql STABLE RETURN floor(date_part('epoch', moment) / 10)::bigint;
COMMENT ON FUNCTION purse.slice_of IS 'Internal: the number of the 10 seconds in which a moment falls.';

CREATE OR REPLACE FUNCTION purse.has_note() RETURNS boolean
LANGUAGE sql STABLE RETURN (current_setting('pg_purse.contended', true) <> '') IS TRUE;
COMMENT ON FUNCTION purse.has_note IS 'Internal: whether an update of a wallet''s row must call purse.heated.';

-- A call that waits and is then stale counts once.
CREATE OR REPLACE FUNCTION purse.note_contention(queue integer, waited bigint, is_stale boolean) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
  n purse.note;
BEGIN
  IF NOT purse.has_note() THEN
    RETURN set_config('pg_purse.contended',
                      ROW(queue, purse.slice_of(clock_timestamp()), 1, is_stale::integer, waited, waited, NOT is_stale)::text, false);
  END IF;
  n := current_setting('pg_purse.contended')::purse.note;
  IF n.queue <> queue OR n.slice <= purse.slice_of(clock_timestamp()) - 6 THEN
    n := ROW(queue, purse.slice_of(clock_timestamp()), 0, 0, 0, 0, false);
  END IF;
  n := ROW(queue, n.slice, n.contended + (NOT (is_stale AND n.ends_in_a_wait))::integer, n.stale + is_stale::integer,
           n.waited + waited, greatest(n.longest, waited), NOT is_stale);
  RETURN set_config('pg_purse.contended', n::text, false);
END $$;
COMMENT ON FUNCTION purse.note_contention IS 'Internal: notes a wait or a stale call. It replaces a note on another wallet.';

CREATE OR REPLACE FUNCTION purse.share_is_high(was_high boolean, contended bigint, calls bigint) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN contended * CASE WHEN was_high THEN 40 ELSE 20 END > greatest(calls, 20);
COMMENT ON FUNCTION purse.share_is_high IS 'Internal: whether over 5% of 20 or more calls are contended or, once they were, over 2.5%.';

CREATE OR REPLACE FUNCTION purse.heat_at(slice bigint, the_user text, the_asset text, last_version bigint, heat bigint[])
RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
DECLARE
  passed constant integer := least(greatest(slice - heat[1], 0), 6);
  began constant timestamptz := to_timestamp(10 * (slice - 5));
  before bigint := coalesce(heat[3], 0);
  middle bigint;
BEGIN
  IF heat IS NOT NULL AND passed = 0 THEN
    RETURN heat;
  END IF;
  WHILE before < last_version LOOP
    middle := last_version - (last_version - before) / 2;
    IF (SELECT e.created_at >= began FROM purse.entry e WHERE (e.user_id, e.asset, e.version) = (the_user, the_asset, middle)) THEN
      last_version := middle - 1;
    ELSE
      before := middle;
    END IF;
  END LOOP;
  IF heat IS NULL THEN
    RETURN ARRAY[slice, 0, before, before] || array_fill(0::bigint, '{10}'::integer[]);
  END IF;
  RETURN ARRAY[slice, heat[2], before] || heat[4 : 8] || heat[9 + passed : 14] || array_fill(heat[5], ARRAY[passed]);
END $$;
COMMENT ON FUNCTION purse.heat_at IS 'Internal: moves the window of a purse_heat on to that slice, by a binary search of the journal.';

CREATE OR REPLACE FUNCTION purse.heated(the_user text, the_asset text, old_version bigint, new_version bigint, heat bigint[], now timestamptz)
RETURNS bigint[] LANGUAGE plpgsql AS $$
DECLARE
  n constant purse.note := current_setting('pg_purse.contended')::purse.note;
BEGIN
  IF n.slice <= purse.slice_of(clock_timestamp()) - 6 THEN
    PERFORM set_config('pg_purse.contended', '', false);
    RETURN heat;
  ELSIF n.queue <> purse.queue_of(the_user, the_asset) THEN
    RETURN heat;
  ELSIF heat[1] IS DISTINCT FROM purse.slice_of(now) THEN
    heat := purse.heat_at(purse.slice_of(now), the_user, the_asset, old_version, heat);
  END IF;
  -- The calls since the last note may have cooled the wallet first.
  RETURN CASE WHEN set_config('pg_purse.contended', '', false) = '' THEN
    ARRAY[heat[1],
          purse.share_is_high(purse.share_is_high(heat[2] = 1, heat[5] - heat[9], old_version - heat[3]),
                              heat[5] + n.contended - heat[9], new_version - heat[3])::integer,
          heat[3], heat[4], heat[5] + n.contended, heat[6] + n.stale, heat[7] + n.waited, greatest(heat[8], n.longest)]
    || heat[9 : 14] END;
END $$;
COMMENT ON FUNCTION purse.heated IS 'Internal: a wallet''s purse_heat with the session''s note added, if that is on this wallet.';

CREATE OR REPLACE FUNCTION purse.recent_contention(the_user text, the_asset text, version bigint, heat bigint[],
                                                   OUT hot boolean, OUT rate double precision)
LANGUAGE plpgsql STABLE AS $$
DECLARE
  slice constant bigint := purse.slice_of(purse.now());
  contended bigint;
  calls bigint;
BEGIN
  IF heat[1] <= slice - 6 THEN
    hot := false;
    rate := 0;
    RETURN;
  END IF;
  heat := purse.heat_at(slice, the_user, the_asset, version, heat);
  contended := heat[5] - heat[9];
  calls := greatest(version - heat[3], contended);
  hot := calls >= 20 AND purse.share_is_high(heat[2] = 1, contended, calls);
  rate := contended::double precision / greatest(calls, 1);
END $$;
COMMENT ON FUNCTION purse.recent_contention IS 'Internal: what a purse_heat says of the last minute.';

CREATE OR REPLACE FUNCTION purse.is_hot(user_id text, asset text) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
BEGIN
  RETURN EXISTS (SELECT FROM purse.wallet w
                 WHERE w.user_id = is_hot.user_id COLLATE "C" AND w.asset = is_hot.asset COLLATE "C"
                   AND CASE WHEN w.purse_heat IS NOT NULL THEN (purse.recent_contention(w.user_id, w.asset, w.version, w.purse_heat)).hot END);
END $$;
COMMENT ON FUNCTION purse.is_hot(text, text) IS 'Internal: the hot column of purse.wallets.';

CREATE OR REPLACE FUNCTION purse.may_be_hot(heat bigint[]) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN heat IS NOT NULL;
COMMENT ON FUNCTION purse.may_be_hot IS 'Internal: spares purse.wallets a look-up for each wallet that was never contended.';

-- The journal's index on time finds these wallets. One on purse_heat would cost every order.
CREATE OR REPLACE FUNCTION purse.local_contention(
  OUT user_id text, OUT asset text, OUT hot boolean, OUT calls bigint, OUT contended bigint,
  OUT contention_rate double precision, OUT waiting integer, OUT busy bigint, OUT stale bigint,
  OUT wait_ms_total double precision, OUT wait_ms_max double precision)
RETURNS SETOF record LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
  since constant timestamptz := purse.now() - interval '1 minute';
BEGIN
  RETURN QUERY
  WITH tracked AS MATERIALIZED (
    SELECT w.user_id, w.asset, w.version, w.purse_heat AS heat FROM purse.wallet w
    WHERE w.purse_heat IS NOT NULL
      AND (w.user_id, w.asset) IN (SELECT DISTINCT e.user_id, e.asset FROM purse.entry e WHERE e.created_at > since))
  SELECT t.user_id COLLATE "default", t.asset COLLATE "default", recent.hot, greatest(t.version - t.heat[4] + t.heat[6], t.heat[5]),
         t.heat[5], recent.rate, NULL::integer, NULL::bigint, t.heat[6],
         t.heat[7] / 1000::double precision, t.heat[8] / 1000::double precision
  FROM tracked t, purse.recent_contention(t.user_id, t.asset, t.version, t.heat) AS recent;
END $$;
COMMENT ON FUNCTION purse.local_contention IS 'Internal: the wallets that have been contended, and have an entry in the last minute.';

CREATE OR REPLACE FUNCTION purse.reset_stats() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM set_config('pg_purse.contended', '', false);
  IF current_setting('transaction_read_only') = 'off' THEN
    UPDATE purse.wallet SET purse_heat = NULL
    WHERE (user_id, asset) IN (SELECT user_id, asset FROM purse.wallet WHERE purse_heat IS NOT NULL FOR NO KEY UPDATE SKIP LOCKED);
  END IF;
END $$;
COMMENT ON FUNCTION purse.reset_stats IS 'Clears the rows of purse.contention, but for wallets that are locked just then.';
