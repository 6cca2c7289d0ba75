-- Nothing uses these. Dumps of earlier releases name them in GRANT, and would not restore without them.
DO $$
DECLARE
  wallet constant text := 'NULL::text COLLATE "C" AS user_id, NULL::text COLLATE "C" AS asset';
  points constant text := '0::bigint AS id, ' || wallet || ', 0::bigint AS remaining, now() AS free_at, now() AS expires_at';
  retired record;
BEGIN
  FOR retired IN
    SELECT * FROM (VALUES ('due_total', wallet || ', 0::bigint AS delta, 0::bigint AS released'),
                          ('due_expiry', wallet || ', 0::bigint AS amount, now() AS expired_at'),
                          ('unspent_credit', points),
                          ('returned_credit', points || ', 0::bigint AS serial')) AS v (name, columns)
  LOOP
    EXECUTE format('CREATE OR REPLACE VIEW purse.%I AS SELECT %s WHERE false', retired.name, retired.columns);
    EXECUTE format('COMMENT ON VIEW purse.%I IS %L', retired.name, 'Internal: empty. Dumps of earlier releases name it.');
  END LOOP;
END $$;
