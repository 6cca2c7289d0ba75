-- The way through for place_orders. It locks each wallet once and keeps it in memory, and writes its row at the end.
--
-- Orders are decided in the caller's order, but their keys are claimed in sorted order, so that batches do not
-- deadlock. By then other rows are written. So all runs in one subtransaction, which is undone if a key is lost, to
-- start again, or if an all-or-nothing batch fails.
--
-- Arrays are copied often, so the orders' details, which may be large, stay in their own and out of requests and claims.

CREATE OR REPLACE FUNCTION purse.answers_from_keys(requests purse.entry[]) RETURNS purse.receipt[]
LANGUAGE plpgsql AS $$
BEGIN
  RETURN ARRAY(SELECT purse.answer_from_key(r) FROM unnest(requests) r);
END $$;
COMMENT ON FUNCTION purse.answers_from_keys IS 'Internal: purse.answer_from_key for each request.';

CREATE OR REPLACE FUNCTION purse.execute_batch(requests purse.entry[], details jsonb[], all_or_nothing boolean)
RETURNS purse.receipt[] LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  began constant timestamptz := clock_timestamp();
  answers purse.receipt[] := purse.answers_from_keys(requests);
  key_of integer[];     -- each request's place in claims
  wallet_of integer[];  -- and in locked and accounts
  users text[] COLLATE "C";
  assets text[] COLLATE "C";
  locked purse.account[];
  accounts purse.account[];
  claims purse.entry[];
  details_at integer[];  -- each claim's place in details
  request purse.entry;
  receipts purse.receipt[];
  receipt purse.receipt;
  failed integer;
  a purse.account;
  e purse.entry;
BEGIN
  SELECT array_agg(m.key_place ORDER BY m.n), array_agg(m.wallet_place ORDER BY m.n),
         coalesce(array_agg(m.user_id ORDER BY m.wallet_place) FILTER (WHERE m.is_first), '{}'),
         array_agg(m.asset ORDER BY m.wallet_place) FILTER (WHERE m.is_first)
  INTO key_of, wallet_of, users, assets
  FROM (SELECT r.n, r.user_id, r.asset, dense_rank() OVER (ORDER BY r.idem_key) AS key_place,
               dense_rank() OVER (PARTITION BY r.is_open ORDER BY r.user_id, r.asset) AS wallet_place,
               r.is_open AND row_number() OVER (PARTITION BY r.is_open, r.user_id, r.asset) = 1 AS is_first
        FROM (SELECT r.ordinality AS n, r.user_id, r.asset, r.idem_key, answer.status IS NULL AS is_open
              FROM unnest(requests) WITH ORDINALITY r JOIN unnest(answers) WITH ORDINALITY answer USING (ordinality)) r) m;
  PERFORM purse.require_whole_books();
  locked := CASE WHEN users = '{}' THEN '{}' ELSE purse.lock_for_writing(users, assets, may_open => false, is_batch => true) END;
  locked := purse.as_of(locked, purse.now(), began);

  LOOP
    answers := purse.answers_from_keys(requests);
    accounts := locked;
    claims := array_fill(NULL::purse.entry, ARRAY[cardinality(requests)]);
    details_at := array_fill(NULL::integer, ARRAY[cardinality(requests)]);
    failed := NULL;
    BEGIN
      FOR i IN 1 .. cardinality(requests) LOOP
        receipt := answers[i];
        e := claims[key_of[i]];
        IF e.id IS NOT NULL THEN
          receipt := purse.answer_again(requests[i], e);
        ELSIF receipt.status IS NULL THEN
          request := requests[i];
          request.details := details[array_lower(details, 1) + i - 1];
          a := (purse.decide(ARRAY[accounts[wallet_of[i]]], request))[1];
          e := a.entry;
          receipt := purse.receipt_of(e, false, a.retry_after_ms);
          IF purse.spends_key(e) THEN
            IF e.details IS NOT NULL THEN
              details_at[key_of[i]] := array_lower(details, 1) + i - 1;
              e.details := NULL;
            END IF;
            claims[key_of[i]] := e;
          END IF;
          IF e.status = 'ok' THEN
            accounts[wallet_of[i]] := purse.save(a);
          END IF;
        END IF;
        receipts[i] := receipt;
        IF all_or_nothing AND receipt.status <> 'ok' THEN
          failed := i;
          RAISE SQLSTATE 'PUUND';
        END IF;
      END LOOP;
      FOR i IN 1 .. cardinality(claims) LOOP
        e := claims[i];
        e.details := details[details_at[i]];
        IF e.id IS NOT NULL AND NOT purse.insert_entries(ARRAY[e]) THEN
          RAISE SQLSTATE 'PUUND';
        END IF;
      END LOOP;
      EXIT;
    EXCEPTION WHEN SQLSTATE 'PUUND' THEN
      CONTINUE WHEN failed IS NULL;
    END;

    -- A new decline spends its key, and shows the wallet as it was before the batch.
    IF NOT receipt.replayed AND receipt.status NOT IN ('key_conflict', 'busy') THEN
      e := (purse.decline(locked[wallet_of[failed]], requests[failed], receipt.status::text)).entry;
      CONTINUE WHEN NOT purse.insert_entries(ARRAY[e]);
      receipt := purse.receipt_of(e, false);
    END IF;
    FOR i IN 1 .. cardinality(requests) LOOP
      receipts[i] := CASE WHEN i = failed THEN receipt WHEN (answers[i]).replayed THEN answers[i]
                          ELSE purse.bare_receipt(requests[i], 'batch_aborted') END;
    END LOOP;
    accounts := locked;
    EXIT;
  END LOOP;

  FOR i IN 1 .. cardinality(accounts) LOOP
    IF (accounts[i]).version > (locked[i]).version THEN
      PERFORM purse.write_wallet(accounts[i]);
    END IF;
  END LOOP;
  RETURN receipts;
END $$;
COMMENT ON FUNCTION purse.execute_batch IS 'Internal: answers the orders of a batch, whose arguments are checked.';
