-- Each of pg_purse's functions and views, as the server prints it.
SELECT pg_get_functiondef(p.oid) FROM pg_proc p WHERE p.pronamespace::regnamespace::text IN ('purse', 'public')
UNION ALL
SELECT viewname || definition FROM pg_views WHERE schemaname = 'purse' ORDER BY 1;
