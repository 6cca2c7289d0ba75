-- sql/schema/append_only.sql follows, with the triggers that take their place.
DROP TRIGGER IF EXISTS append_only ON purse.entry;
DROP TRIGGER IF EXISTS never_truncated ON purse.entry;
