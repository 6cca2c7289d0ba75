-- A sandbox is marked by a row, so that a dump keeps the mark and no setting can fake it.

CREATE TABLE purse.sandbox (
  ahead interval NOT NULL,
  only_row boolean PRIMARY KEY DEFAULT true CONSTRAINT sandbox_has_one_row CHECK (only_row)
);
COMMENT ON TABLE purse.sandbox IS 'Internal: one row if this database is for tests, and none if it is real.';
COMMENT ON COLUMN purse.sandbox.ahead IS
  'How far purse.now() is ahead of the server''s clock. In hours, not days, so that it is the same in every time zone.';
COMMENT ON COLUMN purse.sandbox.only_row IS 'Always true.';
