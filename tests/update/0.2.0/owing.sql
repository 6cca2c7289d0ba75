-- Debt as 0.2.0 kept it, with no row of its own. owing_later.sql carries on from here.
SELECT FROM purse.start_sandbox();

-- Grants have started for ada and abe, who owe. Time repaid nothing. abe's has since expired, unbooked.
SELECT FROM unnest('{ada, abe}'::text[]) AS who, purse.open_wallet(who);
SELECT FROM unnest('{ada, abe}'::text[]) AS who, purse.allow_overdraft(who, 100);
SELECT FROM place_order('ada', 20, 'ada-order', 'h');
SELECT FROM place_order('abe', 100, 'abe-order', 'h');
SELECT FROM grant_credit('ada', 100, 'ada-grant', starts_at => purse.now() + '1 day', expires_at => purse.now() + '10 days');
SELECT FROM grant_credit('abe', 60, 'abe-grant', starts_at => purse.now() + '1 day', expires_at => purse.now() + '3 days');
SELECT FROM purse.advance_clock('2 days');
CALL purse.maintain();
SELECT FROM purse.advance_clock('2 days');

-- bea and ben hold 40 on an overdraft, and have got a grant since.
SELECT FROM unnest('{bea, ben}'::text[]) AS who, credit_wallet(who, 10, who);
SELECT FROM unnest('{bea, ben}'::text[]) AS who, purse.allow_overdraft(who, 100);
SELECT FROM unnest('{bea, ben}'::text[]) AS who, hold_order(who, 50, who || '-hold', 'h', '1 day');
SELECT FROM unnest('{bea, ben}'::text[]) AS who, grant_credit(who, 30, who || '-grant');

-- cal's reward was spent, and then clawed back.
SELECT id AS reward FROM grant_credit('cal', 100, 'cal-reward') \gset
SELECT FROM place_order('cal', 80, 'cal-order', 'h');
SELECT FROM revoke_credit('cal', :reward, 100, 'cal-claw', claw_back => true);
