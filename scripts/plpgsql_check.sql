-- Prints one line for each error or warning that plpgsql_check finds in pg_purse's PL/pgSQL functions. A trigger
-- function is checked against each table that uses it, or against purse.wallet if none does yet.
CREATE EXTENSION plpgsql_check;

SELECT format('%s line %s: %s: %s', p.oid::regprocedure, found.lineno, found.level, found.message)
FROM pg_proc p
JOIN pg_language l ON l.oid = p.prolang AND l.lanname = 'plpgsql'
JOIN purse.members() m ON m.catalog = 'pg_proc'::regclass AND m.id = p.oid
LEFT JOIN pg_trigger t ON t.tgfoid = p.oid
CROSS JOIN coalesce(t.tgrelid, CASE p.prorettype WHEN 'trigger'::regtype THEN 'purse.wallet'::regclass::oid END, 0) AS relation
CROSS JOIN LATERAL plpgsql_check_function_tb(p.oid, relation, fatal_errors => false,
                                             oldtable => t.tgoldtable, newtable => t.tgnewtable) found
-- These name objects of Citus, so `make test-citus` checks them.
WHERE p.proname NOT IN ('distribute', 'is_distributed', 'on_workers', 'shard_tables', 'take_id_range',
                        'unsharded_tables', 'route_functions', 'sharded_parts', 'update_shards', 'end_sharded_update')
   OR EXISTS (SELECT FROM pg_extension WHERE extname = 'citus')
ORDER BY 1;
