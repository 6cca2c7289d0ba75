-- A limit is counted again from the journal when it is set, and when its calls are redacted.
\ir ../lib/begin_calendar.sql

CREATE FUNCTION test.used(who text) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(name || ' ' || used, ', ' ORDER BY name) FROM purse.limits WHERE user_id = who);

CALL given($$
  SELECT credit_wallet('team', 100, 'team'); SELECT purse.set_limit('team', 'all', 50);
  SELECT purse.set_limit('team', 'bob', 50, tag => 'member', value => 'bob');
  SELECT place_order('team', 7, 'order', 'h', details => '{"member": "bob", "": ""}');
  SELECT hold_order('team', 9, 'hold', 'h', details => '{"member": "bob"}')$$);
SELECT is(used('team'), 'all 16, bob 16', 'an empty tag in details counts once');
CALL given($$SELECT purse.redact('team')$$);
SELECT is(used('team'), 'all 16, bob 0', 'what is redacted no longer matches a tag');
CALL given($$SELECT void_order('team', id_of('hold'), 'void')$$);
SELECT is(used('team'), 'all 7, bob 0', 'so a redacted hold leaves nothing used when it ends');

CALL given($$SELECT credit_wallet('old', 100, 'old'); SELECT hold_order('old', 30, 'old-hold', 'h');
             SELECT capture_order('old', id_of('old-hold'), 'old-capture');
             UPDATE purse.order_state SET purse_paid_at = NULL WHERE user_id = 'old';
             SELECT purse.set_limit('old', 'cap', 50); SELECT refund_order('old', id_of('old-hold'), 'old-refund', 10)$$);
SELECT is(used('old'), 'cap 20', 'a refund lowers what a capture of an earlier release has used');

CREATE FUNCTION test.entries_read() RETURNS bigint LANGUAGE sql
RETURN (SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relid = 'purse.entry'::regclass);
CALL given($$SELECT credit_wallet('shop', 999, 'shop');
             SELECT count(place_order('shop', 1, 'sale-' || n, 'h')) FROM generate_series(1, 300) n$$);
CALL go_to('2095-02-01');
CALL given($$SELECT place_order('shop', 3, 'february', 'h')$$);
SELECT entries_read() AS before \gset
SELECT is((SELECT used FROM purse.set_limit('shop', 'cap', 50)), 3::bigint, 'a new limit counts its window');
SELECT cmp_ok(entries_read() - :before, '<', 20::bigint, 'and reads no earlier entries');

\ir ../lib/finish.sql
