-- Reads a date as a moment, or says why it cannot be read in just one way. The server parses it, in the session's zone.

-- Not AT TIME ZONE, which takes CET for a fixed offset. A name is required, since the server reads "UTC+2" as west.
DO $$
DECLARE
  zone constant text := (SELECT time_zone FROM pg_temp.option);
BEGIN
  IF zone <> 'UTC' AND NOT EXISTS (SELECT FROM pg_timezone_names WHERE lower(name COLLATE "C") = lower(zone COLLATE "C")) THEN
    RAISE EXCEPTION 'unknown time zone %', to_json(zone) USING HINT = 'Give --time-zone a name such as Europe/Berlin.';
  END IF;
  PERFORM set_config('TimeZone', zone, true);
END $$;

-- Where the clocks skip or repeat a time, the server takes the later of its two readings. This is the other one.
CREATE FUNCTION pg_temp.earlier_reading(clock timestamp) RETURNS timestamptz LANGUAGE sql STABLE AS $$
  SELECT CASE WHEN clock::timestamptz::timestamp <> clock THEN (clock + interval '24 h')::timestamptz - interval '24 h'
              WHEN ((clock - interval '24 h')::timestamptz + interval '24 h')::timestamp = clock
              THEN (clock - interval '24 h')::timestamptz + interval '24 h'
              ELSE clock::timestamptz END
$$;

CREATE FUNCTION pg_temp.start_of_day(day date) RETURNS timestamptz LANGUAGE sql STABLE AS $$
  SELECT CASE WHEN pg_temp.earlier_reading(day)::date = day THEN pg_temp.earlier_reading(day) ELSE day::timestamptz END
$$;

CREATE FUNCTION pg_temp.read_date(spelling text, is_expiry boolean, date_order text, clock_change text,
                                  OUT moment timestamptz, OUT problem text)
LANGUAGE plpgsql STRICT AS $$
DECLARE
  has_time constant boolean := strpos(spelling, ':') > 0;
  has_short_year constant boolean := spelling !~ '^[^:]*[0-9]{4}';
  fields integer[];
  clock timestamp;
BEGIN
  IF is_expiry AND spelling ~* '^(never|infinity)$' THEN
    RETURN;
  -- The server would also take "today", which changes between runs, and "CST", which is several zones.
  ELSIF spelling !~* '(?x) ^( [0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2} | [0-9]{8}
                            | [0-9]{1,2}[-/.][0-9]{1,2}[-/.]([0-9]{2}){1,2}
                            | [0-9]{1,2}[-\s](jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-\s]([0-9]{2}){1,2}
                            | (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\s[0-9]{1,2},?\s[0-9]{4} )
                          ( (T|,?\s+)[0-9]{1,2}:[0-9]{2}(:[0-9]{2}(\.[0-9]{1,9})?)?(\s?[ap]m)?
                            (\s?(Z|UTC|GMT|[+-][0-9]{2}(:?[0-9]{2})?))? )?$' THEN
    problem := 'must be a date such as 2030-12-31, 2030-12-31 18:00 or 2030-12-31T18:00:00+01:00, or be empty';
    RETURN;
  ELSIF date_order = '' AND has_short_year THEN
    problem := 'has a year of two digits; give --date-order dmy, mdy or ymd';
    RETURN;
  ELSIF date_order = '' AND spelling ~ '^[0-9]{1,2}[-/.][0-9]' THEN
    fields := (string_to_array(translate(spelling, '/.', '--'), '-'))[1:2];
    IF fields[1] <= 12 AND fields[2] <= 12 AND fields[1] <> fields[2] THEN
      problem := 'could mean two dates; give --date-order dmy or --date-order mdy';
      RETURN;
    END IF;
    date_order := CASE WHEN fields[1] > 12 THEN 'dmy' ELSE 'mdy' END;
  END IF;

  BEGIN
    date_order := set_config('DateStyle', 'ISO, ' || coalesce(nullif(date_order, ''), 'dmy'), true);
    clock := spelling::timestamp;
    moment := spelling::timestamptz;
  EXCEPTION WHEN data_exception THEN
    problem := 'is no date of the calendar, in the order ' || lower(right(date_order, 3));
    RETURN;
  END;
  IF has_short_year AND clock < '2000-01-01' THEN
    problem := 'could be in either century; write the year in four digits';
  ELSIF is_expiry AND clock < '1970-01-02' THEN
    problem := 'is so early that it may stand for never; if it does, leave it empty';
  ELSIF NOT has_time THEN
    moment := pg_temp.start_of_day(clock::date + is_expiry::integer);
  ELSIF spelling !~* ':.*[-+ZUG]' AND pg_temp.earlier_reading(clock) <> moment THEN
    IF clock_change = '' THEN
      problem := 'is a time that the clocks skip or repeat; give --clock-change earlier or --clock-change later';
    ELSIF clock_change = 'earlier' THEN
      moment := pg_temp.earlier_reading(clock);
    END IF;
  END IF;
END $$;
