-- Objects of the user's that depend on the extension's, and that an update must neither drop nor break.
CREATE VIEW rich AS SELECT * FROM purse.wallets WHERE available > 500;
GRANT SELECT ON rich TO analyst;
CREATE TABLE archive (LIKE purse.journal, receipt purse.receipt, status purse.status);
CREATE FUNCTION tip(who text, key text) RETURNS purse.receipt RETURN place_order(who, 1, key, 'tip');
