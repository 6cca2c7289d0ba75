-- One role for each level of 0.1.0, one with grants made by hand, and one that reads only a view of the user's.
CREATE ROLE shop LOGIN;
CREATE ROLE watcher LOGIN;
CREATE ROLE boss LOGIN;
CREATE ROLE till LOGIN;
CREATE ROLE analyst LOGIN;
