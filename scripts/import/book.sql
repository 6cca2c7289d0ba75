-- Books the rows that are new, and lists those that it leaves out in the table "expired".

CREATE TEMP TABLE expired (row_no bigint) ON COMMIT DROP;

CREATE FUNCTION pg_temp.book(p pg_temp.planned) RETURNS purse.receipt LANGUAGE plpgsql AS $$
DECLARE
  details constant jsonb := jsonb_build_object('import', p.terms);
BEGIN
  IF p.amount > 0 AND p.terms - 'id' = '{}' THEN
    RETURN credit_wallet(p.user_id, p.amount, p.idem_key, p.asset, details);
  ELSIF p.amount > 0 THEN
    RETURN grant_credit(p.user_id, p.amount, p.idem_key, p.asset, details, p.category, p.priority, p.starts_at, p.expires_at);
  END IF;
  PERFORM purse.open_wallet(p.user_id, p.asset);
  IF p.amount < 0 THEN
    RETURN bill_usage(p.user_id, -p.amount, p.idem_key, 'import', p.asset, details);
  END IF;
  RETURN NULL;
END $$;

DO $$
DECLARE
  total constant bigint := (SELECT count(*) FROM pg_temp.planned WHERE NOT is_booked);
  p pg_temp.planned;
  status text;
  done bigint := 0;
BEGIN
  IF (SELECT dry_run FROM pg_temp.option) THEN
    INSERT INTO pg_temp.expired SELECT row_no FROM pg_temp.planned WHERE NOT is_booked AND expires_at <= (SELECT purse.now());
    RETURN;
  END IF;

  -- Nothing in this order comes from the file's. A wallet's debts come last, so that they draw on its points in spending order.
  FOR p IN
    SELECT * FROM pg_temp.planned n WHERE NOT n.is_booked
    ORDER BY n.user_id, n.asset, n.amount < 0, n.starts_at NULLS FIRST, n.category COLLATE "C", n.idem_key
  LOOP
    status := NULL;
    -- The clock is read for each row, since some expire while a long import runs.
    IF p.expires_at IS NOT NULL AND p.expires_at <= purse.now() THEN
      INSERT INTO pg_temp.expired VALUES (p.row_no);
    ELSE
      status := (pg_temp.book(p)).status;
    END IF;
    IF status <> 'ok' THEN
      INSERT INTO pg_temp.fault VALUES (p.row_no, CASE status
        WHEN 'key_conflict' THEN 'the key is spent, by an import that has since been pruned or by another call'
        ELSE 'the answer was ' || status END);
      CALL pg_temp.refuse_faults();
    END IF;
    done := done + 1;
    IF done % 10000 = 0 THEN
      RAISE INFO '% of % new rows done', done, total;
    END IF;
  END LOOP;
END $$;
