-- What a DBA sets up, before the first call and again after an update.
SELECT FROM purse.grant_access('shop', 'app'), purse.grant_access('watcher', 'monitor') AS watcher,
            purse.grant_access('boss', 'admin') AS boss;
GRANT USAGE ON SCHEMA purse TO till;
GRANT EXECUTE ON FUNCTION place_order TO till;
GRANT EXECUTE ON FUNCTION purse.is_hot TO analyst;
