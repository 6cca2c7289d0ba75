-- Reads a balance as minor units, or says why it cannot be read in just one way.

-- NULL unless this is a number whose decimal mark is a point. Groups of two digits are India's.
CREATE FUNCTION pg_temp.number_with_point(spelling text) RETURNS numeric LANGUAGE sql IMMUTABLE AS $$
  SELECT CASE WHEN spelling ~ '^[+-]?([0-9]+|[1-9][0-9]{0,2}(,[0-9]{2,3})*,[0-9]{3}|[1-9][0-9]{0,2}(_[0-9]{3})+)(\.[0-9]+)?$'
                OR spelling ~ '^[+-]?\.[0-9]+$'
              THEN translate(spelling, ',_', '')::numeric END
$$;

CREATE FUNCTION pg_temp.read_amount(spelling text, scale integer, decimal_mark text, OUT amount bigint, OUT problem text)
LANGUAGE plpgsql AS $$
DECLARE
  with_point numeric;
  with_comma numeric;
  units numeric;
BEGIN
  IF length(spelling) > 100 THEN
    problem := 'is too long';
    RETURN;
  ELSIF spelling ~ '^[+-]?[0-9]+$' THEN
    with_point := spelling;
  ELSE
    spelling := regexp_replace(regexp_replace(spelling, '^\u2212', '-'), '['' \u00A0\u202F\u2019]', '_', 'g');
    with_point := CASE WHEN decimal_mark IS DISTINCT FROM ',' THEN pg_temp.number_with_point(spelling) END;
    with_comma := CASE WHEN decimal_mark IS DISTINCT FROM '.' THEN pg_temp.number_with_point(translate(spelling, '.,', ',.')) END;
  END IF;
  units := coalesce(with_point, with_comma) * 10::numeric ^ coalesce(scale, 0);
  problem := CASE
    WHEN spelling = '' THEN 'is missing'
    WHEN units IS NULL AND spelling ~* '^[+-]?[0-9][0-9.,]*E[+-]?[0-9]+$'
      THEN 'has an exponent, so it may be rounded; write plain digits'
    WHEN units IS NULL
      THEN format('must be a number such as 1250, -1250 or, with --scale 2, 12%s50', coalesce(decimal_mark, '.'))
    WHEN scale IS NULL AND spelling ~ '[.,_]'
      THEN 'has a decimal or thousands mark; give --scale 2 if 12.50 means 1250, or --scale 0 if the units are whole'
    WHEN with_point <> with_comma
      THEN format('could be %s or %s; give --decimal-mark . or --decimal-mark ,', with_point, with_comma)
    WHEN units <> trunc(units) THEN format('has more decimals than --scale %s, and is never rounded', scale)
    WHEN abs(units) >= 1e18 THEN 'has more than 18 digits in minor units'
  END;
  IF problem IS NULL THEN
    amount := units;
  END IF;
END $$;
