-- What each role may do with the extension's objects, by whatever grant.
SELECT concat_ws(' ', role, o.kind, o.identity) COLLATE "C"
FROM purse.own_objects() o, unnest('{shop, watcher, boss, till, analyst}'::name[]) AS role
WHERE CASE o.kind WHEN 'ROUTINE' THEN has_function_privilege(role, o.identity, 'EXECUTE')
                  WHEN 'TABLE' THEN has_table_privilege(role, o.identity, 'SELECT')
                  WHEN 'SCHEMA' THEN has_schema_privilege(role, o.identity, 'USAGE') END
ORDER BY 1;
