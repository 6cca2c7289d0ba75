-- What purse.reconcile_wallet and purse.repair_wallet return. In PL/pgSQL, a result column cannot share an argument's name.
CREATE TYPE purse.problem AS (user_id text, asset text, problem text, expected numeric, actual numeric);
