-- Holds, and how they end. A hold's row is the points that it has drawn. Its undrawn part comes after them.

CREATE OR REPLACE FUNCTION purse.post_growth(a purse.account, r purse.entry, o purse.order_state, kind text, amount bigint)
RETURNS purse.account LANGUAGE plpgsql AS $$
DECLARE
  shares constant purse.share[] := purse.draw(a, amount);
  undrawn constant bigint := greatest(amount - purse.total(shares) - purse.free_plain_points(a), 0);
BEGIN
  IF shares IS NOT NULL THEN
    IF kind = 'hold_renewal' THEN
      a.grants := a.grants || purse.exempt_from_waiting(a, o, shares);
    END IF;
    o := purse.with_row(o, purse.extended(purse.drawn_by(o), shares));
  END IF;
  o.amount := o.amount + amount;
  o.purse_undrawn := nullif(coalesce(o.purse_undrawn, 0) + undrawn, 0);
  a.orders := a.orders || o;
  a.held := a.held + amount;
  a.undrawn := a.undrawn + undrawn;
  a.next_hold_expiry := least(a.next_hold_expiry, o.expires_at);
  RETURN purse.post(a, r, kind, 0, shares);
END $$;
COMMENT ON FUNCTION purse.post_growth IS 'Internal: puts more on hold. What free points cannot give rests on the overdraft.';

CREATE OR REPLACE FUNCTION purse.hold_rule(a purse.account, r purse.entry, ttl interval) RETURNS purse.account
LANGUAGE plpgsql AS $$
DECLARE
  o purse.order_state := purse.new_order(r, 'held', 0);
BEGIN
  o.purse_version := a.version + 1;
  o.expires_at := a.now + ttl;
  r.purse_expires_at := o.expires_at;
  r.order_id := r.id;
  a.taken_ref := r.order_ref;
  RETURN purse.post_growth(a, r, o, 'hold', r.asked);
END $$;
COMMENT ON FUNCTION purse.hold_rule IS 'Internal: hold_order.';

CREATE OR REPLACE FUNCTION purse.renew_rule(a purse.account, r purse.entry, o purse.order_state, placed purse.entry, ttl interval)
RETURNS purse.account LANGUAGE plpgsql AS $$
DECLARE
  drawn constant purse.share[] := purse.drawn_by(o);
  undrawn constant bigint := coalesce(o.purse_undrawn, 0);
  had constant bigint := o.amount - undrawn;
  kept constant bigint := least(r.asked, had);
  shares purse.share[] := purse.slice(drawn, 0, kept);
BEGIN
  r.purse_growth := r.asked - o.amount;
  r.purse_expires_at := least(a.now + ttl, placed.created_at + 90 * interval '24 hours');
  o.expires_at := r.purse_expires_at;
  IF r.purse_growth >= 0 THEN
    RETURN purse.post_growth(a, r, o, 'hold_renewal', r.purse_growth);
  END IF;

  o := purse.with_row(o, CASE (shares[cardinality(shares)]).id WHEN 0 THEN trim_array(shares, 1) ELSE shares END);
  o.amount := r.asked;
  o.purse_undrawn := nullif(r.asked - kept, 0);
  a.orders := a.orders || o;
  a.held := a.held + r.purse_growth;
  a.undrawn := a.undrawn - undrawn + (r.asked - kept);
  a.next_hold_expiry := least(a.next_hold_expiry, o.expires_at);
  RETURN purse.post(a, r, 'hold_renewal', 0, returned => purse.slice(drawn, kept, had), age => o.purse_version);
END $$;
COMMENT ON FUNCTION purse.renew_rule IS 'Internal: renew_hold. A smaller hold gives up its undrawn part first, then the back of its row.';

CREATE OR REPLACE FUNCTION purse.capture_rule(a purse.account, r purse.entry, o purse.order_state, amount bigint)
RETURNS purse.account LANGUAGE plpgsql AS $$
DECLARE
  held purse.share[] := '{}'::purse.share[];
  plain bigint;
  free constant purse.share[] := purse.draw(a, amount);
  source record;
  lacking bigint := amount;
  taken bigint;
  spent purse.share[];
  drawn purse.share[];
  released purse.share[];
BEGIN
  IF o.state = 'expired' THEN  -- it holds nothing any more
    a.taken_ref := o.order_ref;
  ELSE
    held := purse.drawn_by(o);
    plain := o.amount - coalesce(o.purse_undrawn, 0);
    a.held := a.held - o.amount;
    a.undrawn := a.undrawn - coalesce(o.purse_undrawn, 0);
  END IF;

  -- First the points that the hold kept past their date, and then its others and the free ones in spending order.
  IF o.credit_ids IS NOT NULL OR free IS NOT NULL THEN
    FOR source IN
      SELECT * FROM (SELECT p, false FROM purse.added_up(purse.with_terms(a, held)) p UNION ALL SELECT p, true FROM unnest(free) p) s (part, is_free)
      ORDER BY (s.part).expires_at > a.now, purse.share_of(s.part, 0), s.is_free
    LOOP
      taken := least(lacking, (source.part).amount);
      lacking := lacking - taken;
      IF taken > 0 THEN
        spent := spent || purse.share_of(source.part, taken);
      END IF;
      IF NOT source.is_free THEN
        plain := plain - (source.part).amount;
        IF taken < (source.part).amount THEN
          released := released || purse.share_of(source.part, (source.part).amount - taken);
        END IF;
      ELSIF taken > 0 THEN
        drawn := drawn || purse.share_of(source.part, -taken);
      END IF;
    END LOOP;
    spent := purse.extended(NULL, spent);
    a.moved := a.moved || drawn;
  END IF;
  IF cardinality(released) > 1 THEN
    released := ARRAY(SELECT p FROM unnest(released) p ORDER BY p);
  END IF;
  IF plain > lacking THEN
    released := released || purse.plain_share(plain - lacking);
  END IF;

  o := purse.with_row(o, spent);
  o.state := 'paid';
  o.amount := amount;
  o.purse_undrawn := NULL;
  o.purse_paid_at := a.now;
  a.orders := a.orders || o;
  r.receipt_amount := amount;
  RETURN purse.post(a, purse.with_shares(r, spent), 'capture', -amount, returned => released, age => o.purse_version);
END $$;
COMMENT ON FUNCTION purse.capture_rule IS 'Internal: capture_order and finish_order. What the hold does not spend is released.';

CREATE OR REPLACE FUNCTION purse.void_rule(a purse.account, r purse.entry, o purse.order_state) RETURNS purse.account
LANGUAGE plpgsql AS $$
DECLARE
  released constant purse.share[] := purse.drawn_by(o);
BEGIN
  a.held := a.held - o.amount;
  a.undrawn := a.undrawn - coalesce(o.purse_undrawn, 0);
  o := purse.with_row(o, NULL);
  o.state := 'voided';
  o.purse_undrawn := NULL;
  a.orders := a.orders || o;
  a.freed_ref := o.order_ref;
  r.receipt_amount := o.amount;
  RETURN purse.post(a, r, 'void', 0, returned => released, age => o.purse_version);
END $$;
COMMENT ON FUNCTION purse.void_rule IS 'Internal: void_order.';
