-- purse.body_hash is the hex SHA-256 of a jsonb value's text.
\ir ../lib/begin.sql

SELECT is(purse.body_hash('{}'), '44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a',
          'the empty object has its well-known hash');
SELECT is(purse.body_hash('{"b":[1,2],"a":"é"}'), encode(sha256(convert_to('{"a": "é", "b": [1, 2]}', 'UTF8')), 'hex'),
          'the hash is of the jsonb text in UTF-8');
SELECT is(purse.body_hash('{"a":1,"b":2}'), purse.body_hash(E'{ "b" : 2,\n "a" : 1 }'),
          'key order and white space do not count');
SELECT isnt(purse.body_hash('[1,2]'), purse.body_hash('[2,1]'), 'array order counts');
SELECT isnt(purse.body_hash('1.0'), purse.body_hash('1'), 'a number''s scale counts');
SELECT is(purse.body_hash('"a\\b"'), encode(sha256(convert_to('"a\\b"', 'UTF8')), 'hex'),
          'a backslash is hashed as text, not as a bytea escape');

\ir ../lib/finish.sql
