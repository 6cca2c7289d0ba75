ALTER TYPE purse.status ADD VALUE 'unknown_credit';
