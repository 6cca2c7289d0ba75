-- Period n starts at anchor + n * every on the zone's calendar, whatever the session's zone.
\ir ../lib/begin_calendar.sql

-- Each allowance's first starts, in UTC. In 2096 New York's clocks change on 11 March and 4 November.
CREATE TEMP TABLE plan (who text, every interval, anchor timestamptz, zone text, starts timestamptz[]);
INSERT INTO plan VALUES
  ('from 31 January', '1 month', '2095-01-31', 'UTC', '{2095-01-31, 2095-02-28, 2095-03-31, 2095-04-30, 2095-05-31}'),
  ('into a leap year', '1 month', '2095-12-30', 'UTC', '{2095-12-30, 2096-01-30, 2096-02-29, 2096-03-30}'),
  ('from a leap day', '1 year', '2096-02-29', 'UTC', '{2096-02-29, 2097-02-28, 2098-02-28, 2099-02-28, 2100-02-28}'),
  ('from a past leap day', '4 years', '2024-02-29', 'UTC', '{2096-02-29, 2100-02-28, 2104-02-29}'),
  ('by the quarter', '3 months', '2095-08-31', 'UTC', '{2095-08-31, 2095-11-30, 2096-02-29, 2096-05-31}'),
  ('by 30 days', '30 days', '2096-01-31', 'UTC', '{2096-01-31, 2096-03-01, 2096-03-31}'),
  ('by the day over a leap day', '1 day', '2096-02-28', 'UTC', '{2096-02-28, 2096-02-29, 2096-03-01}'),
  ('from the 1st in Tokyo', '1 month', '2095-03-01 00:00 Asia/Tokyo', 'Asia/Tokyo',
   '{2095-02-28 15:00, 2095-03-31 15:00, 2095-04-30 15:00}'),
  ('into summer time', '1 day', '2096-03-10 00:00 America/New_York', 'America/New_York',
   '{2096-03-10 05:00, 2096-03-11 05:00, 2096-03-12 04:00}'),
  ('out of summer time', '1 day', '2096-11-03 00:00 America/New_York', 'America/New_York',
   '{2096-11-03 04:00, 2096-11-04 04:00, 2096-11-05 05:00}'),
  ('at an hour that one day lacks', '1 day', '2096-03-10 02:30 America/New_York', 'America/New_York',
   '{2096-03-10 07:30, 2096-03-11 07:30, 2096-03-12 06:30}'),
  ('at an hour that one day has twice', '1 day', '2096-11-03 01:30 America/New_York', 'America/New_York',
   '{2096-11-03 05:30, 2096-11-04 06:30, 2096-11-05 06:30}'),
  ('from the first of those two hours', '1 day', '2096-11-04 05:30', 'America/New_York', '{2096-11-04 05:30, 2096-11-05 06:30}');

SET LOCAL TimeZone = 'Australia/Lord_Howe';
CALL given($$SELECT set_allowance(who, 'plan', 1, who, every => every, anchor => anchor, time_zone => zone,
                                  ends_at => starts[cardinality(starts)] + '1 hour') FROM plan$$);
CALL go_to('2105-01-01');

CREATE FUNCTION pg_temp.starts(who text) RETURNS timestamptz[] LANGUAGE plpgsql AS $$
BEGIN
  RETURN ARRAY(SELECT starts_at FROM purse.grants WHERE user_id = who AND starts_at > '2095-01-20' ORDER BY starts_at);
END $$;
SELECT is(pg_temp.starts(who), starts, 'periods ' || who) FROM plan;
CALL given($$SELECT place_order(who, 0, who || ' books', 'h') FROM plan$$);
SELECT is(pg_temp.starts(who), starts, 'and once booked, ' || who) FROM plan;
SELECT is_empty($$SELECT * FROM (SELECT expires_at, lead(starts_at) OVER (PARTITION BY user_id ORDER BY starts_at) AS next
                                 FROM purse.grants) AS periods WHERE expires_at <> next$$,
                'each period''s points expire just as the next period starts');

\ir ../lib/finish.sql
