-- Everyone may call the functions of time, with rows that no book could hold.
\ir ../lib/begin.sql

SELECT throws_ok($$SELECT purse.period_at('-infinity', '1 month', 'UTC', now())$$, '22008', 'anchor must be finite',
                 'no period is counted from an infinite anchor');

SELECT throws_like($$
  SELECT purse.advance(
    jsonb_populate_record(NULL::purse.wallet, '{"balance": 1, "held": 1, "purse_debt": 0, "next_hold_expiry": "2001-01-01"}'),
    NULL,
    ARRAY[jsonb_populate_record(NULL::purse.credit_record, '{"id": 1, "serial": 1, "clawed": 1000, "expires_at": "infinity"}')],
    ARRAY[jsonb_populate_record(NULL::purse.order_state, '{"id": 2, "state": "held", "amount": 1, "expires_at": "2001-01-01",
                                                           "credit_ids": [1], "purse_serials": [1], "credit_amounts": [1]}')],
    ARRAY[jsonb_populate_record(NULL::purse.debt, '{"owner": "claw_back", "owner_id": 1, "owner_serial": 1, "version": 3,
                                                    "credit_ids": [1], "purse_serials": [1], "credit_amounts": [1000]}')],
    NULL, now())$$,
  '%does not add up%', 'points that come back do not go round in a circle');

\ir ../lib/finish.sql
