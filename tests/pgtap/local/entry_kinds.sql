-- The reports know every kind of entry that the library can write.
\ir ../lib/begin.sql

\set written `sed -n 's/.*KindRow{Kind::[a-z_]*, "\([a-z_]*\)".*/\1/p' extension/core/names.h`
SELECT set_eq('SELECT kind FROM purse.entry_kind', regexp_split_to_array(:'written', '\s+'),
              'purse.entry_kind lists the kinds of extension/core');
SELECT set_eq('SELECT settles_as FROM purse.entry_kind WHERE settles_as IS NOT NULL',
              $$SELECT unnest(proargnames) FROM pg_proc WHERE oid = 'purse.settlement'::regproc
                EXCEPT SELECT unnest('{from_day, to_day, time_zone, day, asset, opening, closing}'::text[])$$,
              'and sends them to the columns that purse.settlement has');

\ir ../lib/finish.sql
