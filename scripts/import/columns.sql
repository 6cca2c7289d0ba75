-- Finds the header, and makes the view "written": the text of each row below it, by column.

CREATE TEMP TABLE sheet ON COMMIT DROP AS
SELECT row_no, array_agg(value ORDER BY column_no) AS cells, count(*) FILTER (WHERE value <> '') AS filled
FROM (SELECT row_no, column_no, btrim(content, U&' \0009\00A0\FEFF') AS value FROM pg_temp.cell) AS trimmed
GROUP BY row_no;

CREATE TEMP TABLE layout (header_row bigint, width integer, widest integer, unnamed integer[], places integer[])
ON COMMIT DROP;

DO $$
DECLARE
  known constant text[] := '{user_id, balance, asset, expires_at, starts_at, category, priority, id}';
  given constant text[] := (SELECT columns FROM pg_temp.option);
  ignored constant text[] := ARRAY(SELECT lower(unnest(o.ignored) COLLATE "C") FROM pg_temp.option o);
  header record;
  names text[];
  wanted text;
  heading text;
  is_needed boolean;
  found_at integer[];
  places integer[];
  others text;
BEGIN
  -- A row above the header with one cell is a title. One with more might be a balance.
  SELECT * INTO header FROM pg_temp.sheet WHERE filled > 0 ORDER BY filled = 1, row_no LIMIT 1;
  IF NOT FOUND THEN
    RAISE EXCEPTION 'the file is empty';
  END IF;
  names := ARRAY(SELECT lower(unnest(header.cells) COLLATE "C"));

  FOREACH wanted IN ARRAY known LOOP
    SELECT lower(substr(pair, length(wanted) + 2) COLLATE "C") INTO heading
    FROM unnest(given) AS pair WHERE starts_with(pair, wanted || '=');
    is_needed := FOUND OR wanted IN ('user_id', 'balance');
    found_at := CASE WHEN is_needed OR wanted <> ALL (ignored) THEN array_positions(names, coalesce(heading, wanted)) END;
    IF cardinality(found_at) > 1 OR is_needed AND cardinality(found_at) = 0 THEN
      RAISE EXCEPTION 'the header must name the column % once, but row % is %',
        coalesce(heading, wanted), header.row_no, left(to_json(header.cells)::text, 200)
        USING HINT = 'Begin with a line such as user_id,balance, or give --column NAME=HEADER. '
                     'Separate by commas, semicolons, tabs or bars.';
    END IF;
    places := array_append(places, found_at[1]);
  END LOOP;

  SELECT string_agg(to_json(header.cells[n])::text, ', ' ORDER BY n) INTO others
  FROM generate_subscripts(names, 1) AS n
  WHERE array_position(places, n) IS NULL AND names[n] <> ALL (ignored || ''::text)
    AND EXISTS (SELECT FROM pg_temp.sheet s WHERE s.row_no > header.row_no AND s.cells[n] <> '');
  IF others IS NOT NULL THEN
    RAISE EXCEPTION 'these columns have values that the import would not read: %', left(others, 1000)
      USING HINT = format('For each, give --column NAME=HEADER, where NAME is one of %s. Or give --ignore HEADER, '
                          'once you have removed any rows that it marks as cancelled.', array_to_string(known, ', '));
  END IF;

  -- In "7,1,000," under "user_id,balance,note" the amount has spilled into the note. Only the row's width shows it.
  INSERT INTO pg_temp.layout
  SELECT header.row_no, cardinality(names),
         CASE WHEN header.filled > 2 THEN greatest(min(cardinality(cells)), cardinality(names)) END,
         array_positions(names, ''), places
  FROM pg_temp.sheet WHERE row_no > header.row_no AND filled > 0;
END $$;

ANALYZE pg_temp.option, pg_temp.layout;

CREATE TEMP VIEW written AS
SELECT row_no, cells,
       coalesce(cells[places[1]], '') COLLATE "C" AS user_id, coalesce(cells[places[2]], '') AS balance,
       coalesce(nullif(cells[places[3]], ''), 'points') COLLATE "C" AS asset,
       nullif(cells[places[4]], '') AS expires_at, nullif(cells[places[5]], '') AS starts_at,
       nullif(cells[places[6]], '') AS category, nullif(cells[places[7]], '') AS priority,
       nullif(cells[places[8]], '') AS id,
       cardinality(cells) > widest OR '' <> ANY (cells[width + 1:])
         OR unnamed <> '{}' AND EXISTS (SELECT FROM unnest(unnamed) AS n WHERE cells[n] <> '') AS is_too_wide,
       cells = (SELECT h.cells FROM pg_temp.sheet h JOIN pg_temp.layout ON h.row_no = header_row) AS is_header
FROM pg_temp.sheet JOIN pg_temp.layout ON row_no > header_row
WHERE filled > 0;
