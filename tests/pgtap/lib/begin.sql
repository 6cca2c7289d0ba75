-- Opens a pgTAP file: one transaction, which finish.sql rolls back, and the shared helpers.
--
-- Files in local/ touch base tables or behaviour that only a single server has. Those in contract/
-- use the public contract alone, so they also run on the SQL path and on Citus.
\set QUIET on
\set ON_ERROR_STOP on
\pset format unaligned
\pset tuples_only on
\pset pager off

BEGIN;
SET LOCAL client_min_messages = warning;

-- The helpers run only where the test does. Without Citus this setting is an inert placeholder.
SET LOCAL citus.enable_ddl_propagation = off;
CREATE SCHEMA test;
GRANT USAGE ON SCHEMA test TO PUBLIC;
SELECT set_config('search_path', current_setting('search_path') || ', test', true) AS path \gset
\ir helpers.sql
SET LOCAL citus.enable_ddl_propagation = on;

SELECT * FROM no_plan();
