-- Begins the import's one transaction, with the command's options and a table for the file's cells.

BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL jit = off;
SET LOCAL citus.enable_ddl_propagation = off;  -- The temporary functions are for this node alone.

CREATE TEMP TABLE option ON COMMIT DROP AS
SELECT string_to_array(:'columns', E'\x1F') AS columns, string_to_array(:'ignored', E'\x1F') AS ignored,
       nullif(:'scale', '')::integer AS scale, nullif(:'decimal_mark', '') AS decimal_mark,
       :'time_zone'::text AS time_zone, :'date_order'::text AS date_order,
       :'clock_change'::text AS clock_change, :'adds'::boolean AS adds, :'dry_run'::boolean AS dry_run;

CREATE TEMP TABLE cell (row_no bigint, column_no integer, content text) ON COMMIT DROP;
