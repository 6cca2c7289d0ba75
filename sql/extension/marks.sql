-- Each backend remembers whether these two tables have their row; see extension/storage/marks.h. A trigger also
-- catches a row that a restore or logical replication brings.

CREATE OR REPLACE FUNCTION purse.announce_mark() RETURNS trigger
AS 'MODULE_PATHNAME', 'purse_announce_mark' LANGUAGE c;
COMMENT ON FUNCTION purse.announce_mark IS 'Internal: tells every backend, at commit, of a new sandbox or a first prune.';

CREATE OR REPLACE TRIGGER announced AFTER INSERT ON purse.sandbox FOR EACH ROW EXECUTE FUNCTION purse.announce_mark();
CREATE OR REPLACE TRIGGER announced AFTER INSERT ON purse.pruning FOR EACH ROW EXECUTE FUNCTION purse.announce_mark();
ALTER TABLE purse.sandbox ENABLE ALWAYS TRIGGER announced;
ALTER TABLE purse.pruning ENABLE ALWAYS TRIGGER announced;
