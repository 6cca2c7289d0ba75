-- Writes what a rule has decided. extension/storage/rows.cpp writes the same values: a column that holds its usual
-- value is NULL.

CREATE OR REPLACE FUNCTION purse.insert_entries(entries purse.entry[]) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  written bigint;
BEGIN
  INSERT INTO purse.entry (
    id, created_at, user_id, asset, kind, version, delta, balance, order_id, source_id, counterparty, details,
    credit_ids, credit_expiries, credit_amounts, purse_serials, purse_repaid_ids, purse_repaid_serials, purse_repaid_amounts,
    verb, idem_key, asked, body_hash, order_ref, purse_claw_back, purse_credit_id, purse_priority, purse_category,
    purse_revoked, purse_growth, purse_expires_at, purse_allowance, purse_every, purse_time_zone, purse_rollover, purse_rows,
    purse_payees, purse_parts, status, receipt_amount, receipt_balance, receipt_available, receipt_version, purse_since_0_2)
  SELECT
    id, created_at, user_id, asset, kind, version, delta, balance, order_id, source_id, counterparty, details,
    credit_ids, credit_expiries, credit_amounts, purse_serials, purse_repaid_ids, purse_repaid_serials, purse_repaid_amounts,
    verb, idem_key, asked, body_hash, order_ref, purse_claw_back, purse_credit_id, purse_priority, purse_category,
    purse_revoked, purse_growth, purse_expires_at, purse_allowance, purse_every, purse_time_zone, purse_rollover, purse_rows,
    purse_payees, purse_parts, status, receipt_amount, receipt_balance, receipt_available, receipt_version,
    nullif(idem_key IS NOT NULL, false)
  FROM unnest(entries) ON CONFLICT ON CONSTRAINT entry_key DO NOTHING;
  GET DIAGNOSTICS written = ROW_COUNT;
  IF written < cardinality(entries) AND (purse.answer_from_key(entries[1])).status IS NULL THEN
    RAISE data_corrupted USING MESSAGE = 'a trigger on purse.entry has dropped an entry';
  END IF;
  RETURN written > 0;
END $$;
COMMENT ON FUNCTION purse.insert_entries IS
  'Internal: writes entries without keys, or one with. False if another transaction has committed its key. Waits for one that holds it.';

CREATE OR REPLACE FUNCTION purse.next_position(last_position bigint, now timestamptz) RETURNS bigint
LANGUAGE sql IMMUTABLE RETURN greatest((date_part('epoch', now - '2000-01-01 UTC') * 1000000)::bigint, last_position + 1);
COMMENT ON FUNCTION purse.next_position IS 'Internal: see purse.event.position.';

CREATE OR REPLACE FUNCTION purse.insert_events(a purse.account, entry_ids bigint[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO purse.event (consumer, entry_id, user_id, position, created_at)
  SELECT c.name, e.id, a.user_id, a.last_position - cardinality(entry_ids) + e.n, a.now
  FROM purse.consumer c, unnest(entry_ids) WITH ORDINALITY e (id, n);
END $$;
COMMENT ON FUNCTION purse.insert_events IS 'Internal: offers the account''s last entries to each consumer.';

CREATE OR REPLACE FUNCTION purse.save_debts(a purse.account) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  d purse.owing;
  listed purse.entry;
BEGIN
  FOR d IN SELECT * FROM purse.latest(a.debts) LOOP
    IF purse.is_undone(d) THEN
      DELETE FROM purse.debt x
      WHERE (x.user_id, x.asset, x.owner_id, x.owner_serial, x.version) = (a.user_id, a.asset, d.owner_id, d.owner_serial, d.version);
    ELSE
      listed := purse.with_shares(NULL, d.cover);
      INSERT INTO purse.debt (user_id, asset, owner_id, owner_serial, version, owner, owed,
                              credit_ids, purse_serials, credit_amounts, credit_expiries)
      VALUES (a.user_id, a.asset, d.owner_id, d.owner_serial, d.version, d.owner, d.owed,
              listed.credit_ids, listed.purse_serials, listed.credit_amounts, listed.credit_expiries)
      ON CONFLICT ON CONSTRAINT debt_pkey DO UPDATE SET
        owed = excluded.owed, credit_ids = excluded.credit_ids, purse_serials = excluded.purse_serials,
        credit_amounts = excluded.credit_amounts, credit_expiries = excluded.credit_expiries;
    END IF;
  END LOOP;
END $$;
COMMENT ON FUNCTION purse.save_debts IS 'Internal: writes the debts that are new or changed, and deletes those that are gone.';

CREATE OR REPLACE FUNCTION purse.save(a purse.account) RETURNS purse.account
LANGUAGE plpgsql AS $$
DECLARE
  e constant purse.entry := a.entry;
  other purse.entry;
  o purse.order_state;
  keyless purse.entry[] := a.entries;
  ids bigint[] := CASE WHEN e.id IS NOT NULL THEN ARRAY[e.id] END;
BEGIN
  FOR i IN 1 .. coalesce(cardinality(keyless), 0) LOOP
    other := keyless[i];
    other.id := nextval('purse.entry_id');
    keyless[i] := other;
    ids := ids || other.id;
  END LOOP;
  IF e.id IS NOT NULL AND e.idem_key IS NULL THEN
    keyless := e || keyless;
  END IF;
  IF cardinality(keyless) > 0 THEN
    PERFORM purse.insert_entries(keyless);
  END IF;
  a.entry := NULL;
  a.entries := NULL;
  IF ids IS NOT NULL THEN
    a.last_position := purse.next_position(a.last_position, purse.now()) + cardinality(ids) - 1;
    PERFORM purse.insert_events(a, ids);
  END IF;

  IF a.taken_ref IS NOT NULL THEN
    INSERT INTO purse.order_ref (user_id, asset, order_ref, order_id) VALUES (a.user_id, a.asset, a.taken_ref, e.order_id);
    a.taken_ref := NULL;
  END IF;
  IF a.freed_ref IS NOT NULL THEN
    DELETE FROM purse.order_ref taken WHERE (taken.user_id, taken.asset, taken.order_ref) = (a.user_id, a.asset, a.freed_ref);
    a.freed_ref := NULL;
  END IF;
  IF a.orders IS NOT NULL THEN
    FOREACH o IN ARRAY a.orders LOOP
      INSERT INTO purse.order_state (id, user_id, asset, state, amount, refunded, expires_at, order_ref, purse_version, purse_undrawn,
                                     purse_paid_at, credit_ids, credit_expiries, credit_amounts, purse_serials, purse_returned)
      VALUES (o.id, o.user_id, o.asset, o.state, o.amount, o.refunded, o.expires_at, o.order_ref, o.purse_version, o.purse_undrawn,
              o.purse_paid_at, o.credit_ids, o.credit_expiries, o.credit_amounts, o.purse_serials, o.purse_returned)
      ON CONFLICT (id, user_id) DO UPDATE SET
        state = o.state, amount = o.amount, refunded = o.refunded, expires_at = o.expires_at, purse_version = o.purse_version,
        purse_undrawn = o.purse_undrawn, purse_paid_at = o.purse_paid_at, credit_ids = o.credit_ids, credit_expiries = o.credit_expiries,
        credit_amounts = o.credit_amounts, purse_serials = o.purse_serials, purse_returned = o.purse_returned;
    END LOOP;
    a.orders := NULL;
  END IF;
  IF a.grants IS NOT NULL THEN
    INSERT INTO purse.credit_record (id, serial, user_id, asset, amount, priority, category, starts_at, expires_at, by_transfer,
                                     purse_allowance, pending, revoked, clawed, expired, purse_waiting, purse_waiting_version)
    SELECT DISTINCT ON (id, serial) id, serial, user_id, asset, amount, priority, category, starts_at, expires_at, by_transfer,
           purse_allowance, pending, revoked, clawed, expired, purse_waiting, purse_waiting_version
    FROM unnest(a.grants) WITH ORDINALITY ORDER BY id, serial, ordinality DESC
    ON CONFLICT (user_id, id, serial) DO UPDATE SET
      expires_at = excluded.expires_at, pending = excluded.pending, revoked = excluded.revoked, clawed = excluded.clawed,
      expired = excluded.expired, purse_waiting = excluded.purse_waiting, purse_waiting_version = excluded.purse_waiting_version;
    a.grants := NULL;
  END IF;
  IF a.debts IS NOT NULL THEN
    PERFORM purse.save_debts(a);
    a.debts := NULL;
  END IF;
  IF a.allowances IS NOT NULL THEN
    INSERT INTO purse.allowance (user_id, asset, name, credit_id, amount, rollover, category, priority, every, anchor, time_zone,
                                 ends_at, period, renews_at, period_start, running_until)
    SELECT user_id, asset, name, credit_id, amount, rollover, category, priority, every, anchor, time_zone,
           ends_at, period, renews_at, period_start, running_until FROM unnest(a.allowances)
    ON CONFLICT (user_id, asset, name) DO UPDATE SET
      credit_id = excluded.credit_id, amount = excluded.amount, rollover = excluded.rollover, category = excluded.category,
      priority = excluded.priority, every = excluded.every, anchor = excluded.anchor, time_zone = excluded.time_zone,
      ends_at = excluded.ends_at, period = excluded.period, renews_at = excluded.renews_at, period_start = excluded.period_start,
      running_until = excluded.running_until;
    a.allowances := NULL;
  END IF;
  IF a.limits IS NOT NULL THEN
    PERFORM purse.save_limits(a.limits);
    a.limits := NULL;
  END IF;
  IF a.moved IS NOT NULL THEN
    a := purse.save_free(a);
    a.moved := NULL;
  END IF;
  RETURN a;
END $$;
COMMENT ON FUNCTION purse.save IS
  'Internal: writes the movements and their events, but for two rows: the wallet''s, and an entry that spends a key.';

CREATE OR REPLACE FUNCTION purse.write_wallet(a purse.account) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  first constant purse.share := a.first;
BEGIN
  UPDATE purse.wallet w SET
    balance = a.balance, held = a.held, version = a.version, last_position = a.last_position,
    purse_shortfall = CASE WHEN a.held > a.balance THEN a.held - a.balance END,
    next_hold_expiry = CASE WHEN a.held > 0 THEN a.next_hold_expiry END,
    purse_pending = nullif(a.pending, 0), purse_next_start = CASE WHEN a.pending > 0 THEN a.next_start END,
    purse_debt = a.debt, purse_undrawn = nullif(a.undrawn, 0), purse_last_claw_back = a.last_claw_back, purse_next_period = a.next_period,
    purse_grants = nullif(a.last_serial, 0), expiring = a.granted, purse_next_expiry = nullif(a.next_expiry, first.expires_at),
    credit_id = first.id, credit_expires_at = first.expires_at, credit_remaining = first.amount,
    purse_credit_priority = nullif(first.priority, 50), purse_credit_serial = nullif(first.serial, 0),
    purse_heat = CASE WHEN purse.has_note() THEN purse.heated(w.user_id, w.asset, w.version, a.version, w.purse_heat, a.now)
                      ELSE w.purse_heat END
  WHERE w.user_id = a.user_id AND w.asset = a.asset;
  IF NOT FOUND THEN
    RAISE data_corrupted USING MESSAGE = 'a locked wallet was not updated';
  END IF;
END $$;
COMMENT ON FUNCTION purse.write_wallet IS 'Internal: writes a saved account to its row.';
