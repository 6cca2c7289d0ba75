-- A sandbox is marked by a row, so that a dump keeps the mark and no setting can fake it.

CREATE TABLE purse.sandbox (
  ahead interval NOT NULL,
  only_row boolean PRIMARY KEY DEFAULT true CONSTRAINT sandbox_has_one_row CHECK (only_row)
);
