-- Makes the table "listed": each row's amount, terms and key, or what is wrong with it.

-- Files that are already imported are recognised only while their keys stay as they are here. A key holds nothing of the
-- row's place or spelling. A row is named by its id, or else by its terms; one of plain points with no id has the key
-- that earlier releases gave every row.
CREATE FUNCTION pg_temp.key_of(user_id text, asset text, terms jsonb) RETURNS text LANGUAGE sql STABLE AS $$
  SELECT CASE WHEN asset = 'points' AND terms = '{}' THEN 'import:' || user_id
              ELSE 'import-row:' || left(purse.body_hash(jsonb_build_array(user_id, asset, coalesce(terms -> 'id', terms))), 32) END
$$;

DO $$
DECLARE
  total constant bigint := (SELECT count(*) FROM pg_temp.written);
BEGIN
  IF total >= 10000 THEN
    RAISE INFO 'checking % rows', total;
  END IF;
END $$;

CREATE TEMP TABLE listed ON COMMIT DROP AS
SELECT row_no, user_id, asset, amount, expires_at, starts_at, category, priority, terms, problem,
       pg_temp.key_of(user_id, asset, terms) COLLATE "C" AS idem_key
FROM (
  SELECT w.row_no, w.user_id, w.asset, balance.amount, expiry.moment AS expires_at, start.moment AS starts_at,
         w.category, rank.priority,
         jsonb_strip_nulls(jsonb_build_object(
           'id', w.id, 'category', w.category, 'priority', rank.priority,
           'expires_at', to_char(expiry.moment AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'),
           'starts_at', to_char(start.moment AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'))) AS terms,
         CASE
           WHEN w.is_too_wide THEN 'more cells than the header names; remove any decimal or thousands mark, or quote the text'
           WHEN w.is_header THEN 'the header is repeated'
           WHEN w.user_id ~* '^(grand |sub)?total$' THEN 'this is a total, not a user'
           WHEN balance.problem IS NOT NULL THEN 'the balance ' || balance.problem
           WHEN expiry.problem IS NOT NULL THEN 'expires_at ' || expiry.problem
           WHEN start.problem IS NOT NULL THEN 'starts_at ' || start.problem
           WHEN octet_length(w.user_id) NOT BETWEEN 1 AND 240 THEN 'the user_id must have 1 to 240 bytes'
           WHEN greatest(octet_length(w.asset), octet_length(w.category), octet_length(w.id)) > 255
             THEN 'an asset, category or id may have up to 255 bytes'
           WHEN w.user_id ~ '^[0-9][.,][0-9]+E\+[0-9]+$' THEN 'a spreadsheet has rounded this user_id'
           WHEN w.id ~ '^[0-9][.,][0-9]+E\+[0-9]+$' THEN 'a spreadsheet has rounded this id'
           WHEN w.priority IS NOT NULL AND rank.priority IS NULL THEN 'the priority must be a whole number from 0 to 100'
           WHEN start.moment >= expiry.moment THEN 'starts_at must be before expires_at'
           WHEN balance.amount < 0 AND coalesce(expiry.moment, start.moment) IS NOT NULL
             THEN 'a debt neither starts nor expires; leave its dates empty, or subtract it from the row that it belongs to'
         END AS problem
  FROM pg_temp.written w
  CROSS JOIN pg_temp.option o
  CROSS JOIN pg_temp.read_amount(w.balance, o.scale, o.decimal_mark) AS balance
  CROSS JOIN pg_temp.read_date(w.expires_at, true, o.date_order, o.clock_change) AS expiry
  CROSS JOIN pg_temp.read_date(w.starts_at, false, o.date_order, o.clock_change) AS start
  CROSS JOIN LATERAL (
    SELECT CASE WHEN w.priority ~ '^0*(100|[0-9]{1,2})([.,]0{1,2})?$'
                THEN split_part(translate(w.priority, ',', '.'), '.', 1)::integer END) AS rank (priority)
  OFFSET 0) AS parsed;

CREATE TEMP TABLE fault ON COMMIT DROP AS
SELECT row_no, coalesce(problem, 'this user is listed twice, first in row ' || first_row
                                 || '; a user''s rows need different ids or, without ids, different terms') AS problem
FROM (SELECT row_no, problem, min(row_no) OVER (PARTITION BY idem_key) AS first_row FROM pg_temp.listed) AS l
WHERE problem IS NOT NULL OR row_no > first_row;

-- "EUR" and "eur" would be two wallets, of which the application reads one.
INSERT INTO pg_temp.fault
SELECT row_no, format('the asset looks like %s in row %s, but would be another wallet; spell them alike', to_json(first), first_row)
FROM (SELECT row_no, asset, first_value(asset) OVER alike AS first, first_value(row_no) OVER alike AS first_row
      FROM (SELECT asset, min(row_no) AS row_no FROM pg_temp.listed GROUP BY asset) AS a
      WINDOW alike AS (
        PARTITION BY rtrim(lower(CASE getdatabaseencoding() WHEN 'UTF8' THEN normalize(asset, NFKC) ELSE asset END COLLATE "default"), '.')
        ORDER BY row_no)) AS spellings
WHERE asset <> first;

CREATE PROCEDURE pg_temp.refuse_faults() LANGUAGE plpgsql AS $$
DECLARE
  bad record;
BEGIN
  SELECT * INTO bad FROM pg_temp.fault ORDER BY row_no, problem LIMIT 1;
  IF FOUND THEN
    RAISE EXCEPTION 'row % %: %',
      bad.row_no, (SELECT left(to_json(cells)::text, 200) FROM pg_temp.sheet WHERE row_no = bad.row_no), bad.problem
      USING DETAIL = format('Rows with a fault: %s. Nothing was imported.', (SELECT count(DISTINCT row_no) FROM pg_temp.fault));
  END IF;
END $$;

CALL pg_temp.refuse_faults();
