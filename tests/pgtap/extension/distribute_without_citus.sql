-- Without Citus, purse.distribute() says what is missing and changes nothing.
BEGIN;
SELECT plan(3);

SELECT credit_wallet('ann', 100, 'shared') \g /dev/null
SELECT throws_ok('SELECT purse.distribute()', '55000', 'purse.distribute() needs the citus extension in this database',
                 'distribute_names_what_is_missing');
SELECT is((place_order('ann', 30, 'order', 'h')).balance, 70::bigint, 'orders_work_after_a_refused_distribute');
SELECT is((credit_wallet('bob', 100, 'shared')).status, 'key_conflict', 'keys_stay_global_after_a_refused_distribute');

SELECT * FROM finish();
ROLLBACK;
