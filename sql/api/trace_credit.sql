-- 0.1.0 kept a credit's date only with its points. So the date is where they are now, in an order that drew on them,
-- or in their expiry. One that transfers and adjustments used up has left no trace, and passes for a plain credit.
CREATE OR REPLACE FUNCTION purse.trace_credit(
  the_user text, the_asset text, the_credit bigint, its_version bigint, OUT expires_at timestamptz, OUT expired bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
BEGIN
  SELECT coalesce(
           (SELECT w.credit_expires_at FROM purse.wallet w
            WHERE w.user_id = the_user AND w.asset = the_asset AND w.credit_id = the_credit),
           (SELECT min(c.expires_at) FROM purse.later_credit c
            WHERE c.user_id = the_user AND c.asset = the_asset AND c.id = the_credit),
           min(e.credit_expiries[array_position(e.credit_ids, the_credit)]),
           min(e.created_at) FILTER (WHERE e.kind = 'expiry' AND e.source_id = the_credit)),
         coalesce(-sum(e.delta) FILTER (WHERE e.kind = 'expiry' AND e.source_id = the_credit), 0)
  INTO expires_at, expired
  FROM purse.entry e WHERE e.user_id = the_user AND e.asset = the_asset AND e.version > its_version;
  -- A prune deletes orders before it comes to the credits that they used up.
  IF expires_at IS NULL AND EXISTS (SELECT FROM purse.pruned_total p WHERE p.user_id = the_user AND p.asset = the_asset
                                                                       AND p.last_version > its_version) THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('credit %s is being pruned', the_credit),
      DETAIL = 'The entries that would show whether it had a date are gone.',
      HINT = 'Once purse.prune has deleted the credit too, the answer is unknown_credit.';
  END IF;
END $$;
COMMENT ON FUNCTION purse.trace_credit IS
  'Internal: the date of a credit that 0.1.0 made, NULL for a plain one, and how much of it has expired.';
