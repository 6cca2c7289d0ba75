DROP TRIGGER IF EXISTS append_only ON purse.entry;
DROP TRIGGER IF EXISTS never_truncated ON purse.entry;
\ir ../../schema/30_append_only.sql
