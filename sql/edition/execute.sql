-- The way through for a single call:
--
--   look up the key > find the wallets > lock > look again > decide > claim the key > write
--
-- Deciding writes nothing of the request's, so a call that loses its key has nothing to undo, and needs no
-- subtransaction. The SET clauses keep every plan to the indexes, as one that was made for a small table would stay
-- in use while a long transaction fills it.

CREATE OR REPLACE FUNCTION purse.named_entry(r purse.entry) RETURNS purse.entry
LANGUAGE plpgsql AS $$
DECLARE
  the_entry constant bigint := coalesce(r.order_id, r.purse_credit_id);
  named purse.entry;
BEGIN
  SELECT * INTO named FROM purse.entry e WHERE e.id = the_entry FOR KEY SHARE;  -- keeps purse.prune away
  IF NOT FOUND THEN
    PERFORM purse.raise_if_unseen(r.user_id, the_entry => the_entry);
  END IF;
  -- An order's id is that of the entry that placed it. A booked start is a credit entry too, but has no key.
  RETURN CASE WHEN named.user_id = r.user_id AND
    CASE WHEN r.order_id IS NOT NULL THEN named.kind IS NOT NULL AND named.order_id = named.id
         ELSE named.kind = 'transfer_in' OR (named.kind IN ('credit', 'pending', 'allowance') AND named.idem_key IS NOT NULL) END
    THEN named END;
END $$;
COMMENT ON FUNCTION purse.named_entry IS 'Internal: the entry of the order or credit that a request names, if it is this user''s.';

CREATE OR REPLACE FUNCTION purse.execute(
  request purse.entry, expected_version bigint DEFAULT NULL,
  starts_at timestamptz DEFAULT NULL, expires_at timestamptz DEFAULT NULL, ttl interval DEFAULT NULL)
RETURNS purse.receipt LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  began constant timestamptz := clock_timestamp();
  r purse.entry := request;
  users constant text[] COLLATE "C" := array_remove(ARRAY[r.user_id, r.counterparty], NULL) || r.purse_payees;
  answer purse.receipt := purse.answer_from_key(request);
  named purse.entry;
  accounts purse.account[] := '{NULL}'::purse.account[];
  a purse.account;
  e purse.entry;
BEGIN
  IF answer.status IS NOT NULL THEN
    RETURN answer;
  END IF;
  PERFORM purse.require_whole_books();
  IF coalesce(r.order_id, r.purse_credit_id) IS NOT NULL THEN
    named := purse.named_entry(r);
    r.asset := coalesce(r.asset, named.asset);
  END IF;
  IF r.asset IS NOT NULL THEN
    accounts := purse.lock_for_writing(users, array_fill(r.asset, ARRAY[cardinality(users)]),
                                       may_open => r.verb IN ('credit_wallet', 'grant_credit', 'set_allowance'), is_batch => false);
  END IF;

  -- Whoever had the wallet may have spent the key. The claim would tell, but not every outcome gets that far.
  answer := purse.answer_from_key(request);
  IF answer.status IS NULL THEN
    accounts := purse.decide(purse.as_of(accounts, purse.now(), began), r, named, expected_version, starts_at, expires_at, ttl);
    a := accounts[1];
    e := a.entry;
    IF NOT purse.spends_key(e) OR purse.insert_entries(ARRAY[e]) THEN
      IF e.status = 'ok' THEN
        FOREACH a IN ARRAY accounts LOOP
          PERFORM purse.write_wallet(purse.save(a));
        END LOOP;
      ELSIF e.status = 'stale_version' THEN
        PERFORM purse.raise_if_unseen(r.user_id, the_key => r.idem_key);
        PERFORM purse.note_contention(purse.queue_of(r.user_id, r.asset), 0, is_stale => true);
      END IF;
      RETURN purse.receipt_of(e, false, a.retry_after_ms);
    END IF;
    answer := purse.answer_from_key(request);
  END IF;

  IF (accounts[1]).opened THEN
    DELETE FROM purse.wallet w WHERE w.user_id = r.user_id AND w.asset = r.asset;
  END IF;
  RETURN answer;
END $$;
COMMENT ON FUNCTION purse.execute IS 'Internal: answers one request, whose arguments are checked. An allowance''s anchor and end come as the two times.';
