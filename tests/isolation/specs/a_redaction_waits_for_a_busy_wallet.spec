# purse.redact recounts the user's limits, for which it waits as long as it takes. A hold that it blanks stops counting.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM credit_wallet('ann', 1000, 'fund');
    PERFORM purse.set_limit('ann', 'cy', 100, every => '100 years', tag => 'member', value => 'cy');
    PERFORM hold_order('ann', 10, 'held', 'h', '1 day', details => jsonb_build_object('member', 'cy'));
  END $$;
}

session shop
step shop_begin { BEGIN; }
step shop_order { SELECT status FROM place_order('ann', 60, 'order', 'h', details => jsonb_build_object('member', 'cy')); }
step shop_commit { COMMIT; }

session eraser
setup { SET purse.lock_wait = 0; }
step redact { SELECT purse.redact('ann'); }
step limits { SELECT used, (SELECT count(*) FROM purse.reconcile()) AS problems FROM purse.limits; }

permutation shop_begin shop_order redact shop_commit limits
