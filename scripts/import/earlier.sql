-- Compares the rows with earlier imports, and makes the table "planned": the rows, and which of them are in the books.

-- One import at a time, so that each sees all that came before it.
DO $$ BEGIN PERFORM pg_advisory_xact_lock(x'70750009'::integer, 0); END $$;

-- These queries read no local table, so Citus needs no join across nodes.
CREATE TEMP TABLE spent ON COMMIT DROP AS
SELECT user_id, asset, idem_key, CASE WHEN verb = 'bill_usage' THEN -amount ELSE amount END AS amount
FROM purse.requests
WHERE (idem_key LIKE 'import-row:%' OR idem_key LIKE 'import:%' AND idem_key = 'import:' || user_id)
  AND status::text = 'ok' AND verb IN ('credit_wallet', 'grant_credit', 'bill_usage');

CREATE TEMP TABLE noted ON COMMIT DROP AS
SELECT user_id, asset, idem_key, details -> 'import' AS terms FROM purse.journal
WHERE idem_key LIKE 'import-row:%' OR idem_key LIKE 'import:%';

-- A wallet's version counts its entries, so fewer are left only after a prune.
CREATE TEMP TABLE pruned ON COMMIT DROP AS
SELECT DISTINCT w.user_id FROM purse.wallets w
LEFT JOIN (SELECT user_id, asset, count(*) AS entries FROM purse.journal GROUP BY user_id, asset) AS j USING (user_id, asset)
WHERE coalesce(j.entries, 0) < w.version;

ANALYZE pg_temp.listed, pg_temp.spent, pg_temp.noted, pg_temp.pruned;

-- terms is NULL for what an earlier release imported, and after purse.redact.
CREATE TEMP TABLE earlier ON COMMIT DROP AS
SELECT s.*, n.terms, l.row_no
FROM pg_temp.spent s
LEFT JOIN pg_temp.noted n ON n.idem_key = s.idem_key AND n.user_id = s.user_id
LEFT JOIN pg_temp.listed l ON l.idem_key = s.idem_key
WHERE s.user_id IN (SELECT user_id FROM pg_temp.listed);

ANALYZE pg_temp.earlier;

-- Earlier releases read no terms and no id. So what they credited stands for one row of as many points that is not in the
-- books under a key of its own.
UPDATE pg_temp.earlier e SET row_no = same.row_no
FROM (SELECT DISTINCT ON (l.user_id) e.idem_key, l.row_no
      FROM pg_temp.earlier e JOIN pg_temp.listed l ON (l.user_id, l.asset, l.amount) = (e.user_id, e.asset, e.amount)
      WHERE e.row_no IS NULL AND e.terms IS NULL AND e.idem_key LIKE 'import:%' AND NOT (SELECT adds FROM pg_temp.option)
        AND NOT EXISTS (SELECT FROM pg_temp.earlier own WHERE own.idem_key = l.idem_key)
      ORDER BY l.user_id, l.expires_at, l.idem_key) AS same
WHERE e.idem_key = same.idem_key;

CREATE TEMP TABLE planned ON COMMIT DROP AS
SELECT l.*, e.row_no IS NOT NULL AS is_booked, e.idem_key <> l.idem_key AS lost_its_terms
FROM pg_temp.listed l LEFT JOIN pg_temp.earlier e ON e.row_no = l.row_no;

ANALYZE pg_temp.earlier, pg_temp.planned;

INSERT INTO pg_temp.fault
SELECT l.row_no, CASE WHEN e.amount <> l.amount THEN 'this row was already imported with ' || e.amount
                      ELSE 'this row was already imported with other terms: ' || e.terms::text END
FROM pg_temp.listed l JOIN pg_temp.earlier e ON e.row_no = l.row_no
WHERE e.amount <> l.amount OR e.terms <> l.terms;

-- Only new rows are refused for this, since the recipe of 0.1.0 let such ids in.
INSERT INTO pg_temp.fault
SELECT row_no, 'a cell has a line break or another control character; look for a stray quote' FROM pg_temp.planned
WHERE NOT is_booked AND concat(user_id, asset, category, terms ->> 'id') ~ '[\x01-\x1F]';

-- A row whose terms, id or asset have changed has a new key. All that gives it away is that the old one is gone.
INSERT INTO pg_temp.fault
SELECT p.row_no, format('this user was already imported with %s %s%s, which the file does not list, so this may be that '
                        'row with a change; if the file''s new rows come on top of all earlier ones, give --add',
                        gone.amount, gone.asset, ' ' || nullif(gone.terms, '{}')::text)
FROM pg_temp.planned p
JOIN (SELECT DISTINCT ON (user_id) * FROM pg_temp.earlier WHERE row_no IS NULL ORDER BY user_id, idem_key) AS gone
  ON gone.user_id = p.user_id
WHERE NOT p.is_booked AND NOT (SELECT adds FROM pg_temp.option);

-- A row that has moved to another user has a new key too, and a prune may have taken the old row.
INSERT INTO pg_temp.fault
SELECT p.row_no, coalesce('this id was already imported for the user ' || to_json(gone.user_id)::text,
                          'this user''s entries have been pruned')
                 || ', so this may be an imported row with a change; if it comes on top, give --add'
FROM pg_temp.planned p
LEFT JOIN (SELECT n.asset, n.terms ->> 'id' AS id, min(n.user_id) AS user_id FROM pg_temp.noted n
           WHERE NOT EXISTS (SELECT FROM pg_temp.listed l WHERE l.idem_key = n.idem_key) GROUP BY 1, 2) AS gone
  ON gone.asset = p.asset AND gone.id = p.terms ->> 'id' AND gone.user_id <> p.user_id
LEFT JOIN pg_temp.pruned ON pruned.user_id = p.user_id
WHERE coalesce(gone.user_id, pruned.user_id) IS NOT NULL AND NOT (SELECT adds FROM pg_temp.option)
  AND NOT p.is_booked AND p.amount <> 0 AND (p.expires_at <= (SELECT purse.now())) IS NOT TRUE;

CALL pg_temp.refuse_faults();
