-- The removal of personal data.

-- No index leads from a transfer to its recipient's entry, but that one got its id a moment later. So each is found in
-- a few steps along the primary key; the settings keep the planner from reading a merchant's whole history instead.
CREATE OR REPLACE FUNCTION purse.redact(user_id anycompatible) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_sort = off SET jit = off AS $$
DECLARE
  the_user constant text COLLATE "C" := purse.user_text(user_id);
  sent record;
  received record;
  copies bigint[] := '{}'::bigint[];
  blanked_copies bigint;
  blanked_own bigint;
  its_asset text COLLATE "C";
  tagged text[];
BEGIN
  -- SQL cannot ask whether this user has rows that the snapshot does not show, as their asset may be new too.
  IF purse.snapshot_is_behind() THEN
    RAISE serialization_failure USING
      MESSAGE = 'could not serialize access: the user may have entries that this transaction cannot see',
      HINT = 'Call purse.redact at READ COMMITTED.';
  END IF;
  -- Those without details too: 0.1.0 blanked only the sender's.
  FOR sent IN SELECT e.id, e.counterparty FROM purse.entry e WHERE e.user_id = the_user AND e.kind = 'transfer_out' LOOP
    SELECT e.id, e.details IS NOT NULL AS has_details INTO received FROM purse.entry e
    WHERE e.id > sent.id AND e.user_id = sent.counterparty AND e.kind = 'transfer_in' AND e.source_id = sent.id
    ORDER BY e.id LIMIT 1;
    IF received.has_details THEN
      copies := array_append(copies, received.id);
    END IF;
  END LOOP;
  UPDATE purse.entry e SET details = NULL WHERE e.id = ANY (copies);
  GET DIAGNOSTICS blanked_copies = ROW_COUNT;

  UPDATE purse.entry e SET details = NULL
  WHERE e.user_id = the_user AND e.details IS NOT NULL AND e.kind IS DISTINCT FROM 'adjustment';
  GET DIAGNOSTICS blanked_own = ROW_COUNT;

  -- Limits match by details, and a hold that no longer matches would never give back what it has used.
  -- The UPDATE locks the wallet. Unlike lock_wallet it waits for a busy one, so an erasure never fails on that.
  FOR its_asset IN SELECT w.asset FROM purse.wallet w WHERE w.user_id = the_user AND blanked_own > 0 ORDER BY w.asset LOOP
    UPDATE purse.wallet w SET purse_limits = w.purse_limits WHERE w.user_id = the_user AND w.asset = its_asset;
    tagged := ARRAY(SELECT l.name FROM purse.spending_limit l WHERE l.user_id = the_user AND l.asset = its_asset AND l.tag <> '');
    PERFORM purse.recount_limits(the_user, its_asset, tagged) WHERE cardinality(tagged) > 0;
  END LOOP;
  IF blanked_copies + blanked_own > 0 THEN
    PERFORM purse.log_action('redact', the_user, NULL, NULL, jsonb_build_object('entries', blanked_copies + blanked_own));
  END IF;
  RETURN blanked_copies + blanked_own;
END $$;
COMMENT ON FUNCTION purse.redact IS
  'Sets the details of the user''s entries to NULL, but for adjustments, and those of the recipients'' entries of the '
  'user''s transfers. Returns how many it changed.';
