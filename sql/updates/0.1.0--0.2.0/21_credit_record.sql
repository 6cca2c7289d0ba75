\ir ../../schema/21_credit_record.sql
