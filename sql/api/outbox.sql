-- The consumers' side of the outbox. sql/schema/outbox.sql says how events get there.

-- A request for a table lock makes every later verb queue behind it. So outwait the slow transactions first, and
-- then ask only briefly. The tries grow longer, to get in between large batches that overlap.
CREATE OR REPLACE FUNCTION purse.lock_consumers() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  callers_timeout constant text := current_setting('lock_timeout');
  give_up_at constant timestamptz := clock_timestamp() + nullif(callers_timeout::interval, '0');
  try_ms integer := 50;
BEGIN
  LOOP
    PERFORM purse.await_writers();
    BEGIN
      PERFORM set_config('lock_timeout', try_ms::text, true);
      LOCK TABLE purse.consumer IN EXCLUSIVE MODE;
      PERFORM set_config('lock_timeout', callers_timeout, true);
      RETURN;
    EXCEPTION WHEN lock_not_available THEN
      IF clock_timestamp() >= give_up_at THEN
        RAISE;
      END IF;
    END;
    PERFORM pg_sleep(4 * try_ms / 1000.0);
    try_ms := least(2 * try_ms, 800);
  END LOOP;
END $$;
COMMENT ON FUNCTION purse.lock_consumers IS 'Internal: keeps all verbs out until the transaction ends.';

CREATE OR REPLACE FUNCTION purse.subscribe(consumer text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  consumer_name constant text COLLATE "C" := purse.checked_name(consumer, 'consumer');
BEGIN
  IF EXISTS (SELECT FROM purse.consumer c WHERE c.name = consumer_name) THEN
    IF purse.keeps_one_snapshot() THEN
      PERFORM FROM purse.consumer c WHERE c.name = consumer_name FOR KEY SHARE;  -- raises 40001 if it has gone since
    END IF;
    RETURN;
  END IF;
  PERFORM purse.lock_consumers();
  INSERT INTO purse.consumer (name) VALUES (consumer_name) ON CONFLICT DO NOTHING;
  IF FOUND THEN
    -- An unsubscribe above READ COMMITTED leaves behind the events that its snapshot did not see.
    DELETE FROM purse.event e WHERE e.consumer = consumer_name;
  END IF;
END $$;
COMMENT ON FUNCTION purse.subscribe IS
  'Starts keeping every new journal entry for this consumer. Safe to repeat. Verbs wait until it commits.';

CREATE OR REPLACE FUNCTION purse.unsubscribe(consumer text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  consumer_name constant text COLLATE "C" := purse.checked_name(consumer, 'consumer');
BEGIN
  IF NOT purse.keeps_one_snapshot() AND NOT EXISTS (SELECT FROM purse.consumer c WHERE c.name = consumer_name) THEN
    RETURN;
  END IF;
  -- The backlog goes while orders still flow, and only what arrives meanwhile under the lock.
  DELETE FROM purse.event e WHERE e.consumer = consumer_name;
  PERFORM purse.lock_consumers();
  INSERT INTO purse.consumer (name) VALUES (consumer_name) ON CONFLICT DO NOTHING;  -- raises 40001 if the snapshot lacks it
  DELETE FROM purse.consumer c WHERE c.name = consumer_name;
  DELETE FROM purse.event e WHERE e.consumer = consumer_name;
END $$;
COMMENT ON FUNCTION purse.unsubscribe IS
  'Drops a consumer and its backlog. Safe to repeat. Verbs wait until it commits.';

CREATE OR REPLACE FUNCTION purse.checked_consumer(consumer text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  consumer_name constant text COLLATE "C" := purse.checked_name(consumer, 'consumer');
BEGIN
  IF NOT EXISTS (SELECT FROM purse.consumer c WHERE c.name = consumer_name) THEN
    RAISE invalid_parameter_value USING
      MESSAGE = format('consumer %s is not subscribed', to_json(consumer_name)), HINT = 'Call purse.subscribe first.';
  END IF;
  RETURN consumer_name;
END $$;
COMMENT ON FUNCTION purse.checked_consumer IS 'Internal: returns the name of a consumer; raises an error for any other.';

-- A queue's statistics mostly say that it is empty. A plan that believed them would sort a whole backlog at each poll.
CREATE OR REPLACE FUNCTION purse.poll_events(consumer text, max_events integer DEFAULT 100)
RETURNS SETOF purse.journal
LANGUAGE plpgsql ROWS 100 SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_sort = off SET jit = off AS $$
DECLARE
  consumer_name constant text COLLATE "C" := purse.checked_consumer(consumer);
  entry_ids bigint[];
  writers xid[];
  places jsonb;
BEGIN
  IF max_events < 1 THEN
    RAISE invalid_parameter_value USING MESSAGE = 'max_events must be at least 1';
  END IF;
  SELECT array_agg(o.entry_id ORDER BY o.position, o.entry_id), array_agg(o.writer) INTO entry_ids, writers
  FROM (SELECT e.entry_id, e.position, e.xmin AS writer
        FROM purse.event e WHERE e.consumer = consumer_name
        ORDER BY e.position LIMIT coalesce(max_events, 100)) o;
  IF entry_ids IS NULL THEN
    RETURN;
  END IF;

  PERFORM purse.await_durable(writers);
  -- A join with the list would be planned as a loop in a loop.
  SELECT jsonb_object_agg(o.id, o.place) INTO places FROM unnest(entry_ids) WITH ORDINALITY AS o (id, place);
  RETURN QUERY
  SELECT j.* FROM purse.journal j WHERE j.id = ANY (entry_ids) ORDER BY (places -> j.id::text)::integer;
END $$;
COMMENT ON FUNCTION purse.poll_events IS
  'The oldest entries that the consumer has not acknowledged, each wallet''s in order. All are durable.';

CREATE OR REPLACE FUNCTION purse.ack_events(consumer text, ids bigint[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan AS $$
DECLARE
  consumer_name constant text COLLATE "C" := purse.checked_consumer(consumer);
BEGIN
  IF ids IS NULL OR num_nulls(VARIADIC ids) > 0 THEN
    RAISE null_value_not_allowed USING
      MESSAGE = 'ids must not be or contain NULL', HINT = 'To acknowledge nothing, pass ''{}''.';
  END IF;
  DELETE FROM purse.event e WHERE e.consumer = consumer_name AND e.entry_id = ANY (ids);
END $$;
COMMENT ON FUNCTION purse.ack_events IS 'Stops offering these entries to the consumer. Safe to repeat.';

CREATE OR REPLACE VIEW purse.consumers AS
SELECT c.name AS consumer, coalesce(e.backlog, 0) AS backlog, e.oldest_at
FROM purse.consumer c
LEFT JOIN (SELECT consumer, count(*) AS backlog, min(created_at) AS oldest_at FROM purse.event GROUP BY consumer) e
  ON e.consumer = c.name;

COMMENT ON VIEW purse.consumers IS 'The outbox''s consumers, and how far behind they are.';
COMMENT ON COLUMN purse.consumers.consumer IS 'The name given to purse.subscribe.';
COMMENT ON COLUMN purse.consumers.backlog IS 'The entries that it has not acknowledged.';
COMMENT ON COLUMN purse.consumers.oldest_at IS 'When the oldest of them was booked. NULL without a backlog.';
