-- The tables of readers.sh. Its writer sells one of everything, in a transaction that flushes late.
CREATE TABLE sales (id integer PRIMARY KEY, item text);
CREATE VIEW items AS SELECT item FROM sales;
CREATE TABLE regions (id integer PRIMARY KEY, item text) PARTITION BY RANGE (id);
CREATE TABLE north PARTITION OF regions FOR VALUES FROM (0) TO (10);
CREATE TABLE south PARTITION OF regions FOR VALUES FROM (10) TO (20);
CREATE TABLE jobs AS SELECT id, 'unpaid' AS state FROM generate_series(1, 6) id;
CREATE TABLE parcels (sale integer REFERENCES sales);
CREATE TABLE late_parcels (sale integer REFERENCES sales DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE unrelated AS SELECT 'calm' AS item;
CREATE TABLE boxes (id integer PRIMARY KEY, inside integer REFERENCES boxes DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE labels (how text, item text);

CREATE FUNCTION sold() RETURNS text LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
  RETURN (SELECT item FROM sales WHERE id = 1);
END $$;

CREATE FUNCTION label() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF NEW.how = 'notice' THEN RAISE NOTICE '%', sold(); END IF;
  IF NEW.how = 'error' THEN RAISE '%', sold(); END IF;
  NEW.item := sold();
  RETURN NEW;
END $$;
CREATE TRIGGER label BEFORE INSERT ON labels FOR EACH ROW EXECUTE FUNCTION label();

CREATE PROCEDURE sell() LANGUAGE plpgsql AS $$
BEGIN
  PERFORM place_order('ann', 1, 'sale', 'h');
  INSERT INTO sales VALUES (1, 'tea');
  INSERT INTO regions VALUES (1, 'tea');
  UPDATE jobs SET state = 'paid';
END $$;

SELECT purse.subscribe('mail');
SELECT credit_wallet(name, 100, name) FROM unnest(ARRAY['ann', 'bob', 'cy', 'di', 'eve', 'flo', 'gus', 'hal']) name;
