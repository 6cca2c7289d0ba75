\ir ../../schema/25_report_indexes.sql
