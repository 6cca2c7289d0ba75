-- What psql says of the tables and types in sql/schema. It is here so that an update runs it too.

COMMENT ON SCHEMA purse IS 'Everything of pg_purse but its verbs.';

COMMENT ON TYPE purse.status IS 'How a call ended. purse.require_ok raises a SQLSTATE for each but ok.';

COMMENT ON TYPE purse.receipt IS 'A verb''s answer. It is final once the transaction''s commit is acknowledged.';
COMMENT ON COLUMN purse.receipt.status IS 'ok, or why nothing moved.';
COMMENT ON COLUMN purse.receipt.id IS
  'With ok, the order (place, bill, hold, renew, capture, finish, void, pay) or the journal entry. With duplicate_order, the earlier order.';
COMMENT ON COLUMN purse.receipt.amount IS 'What moved or was released; for a decline, what was asked for.';
COMMENT ON COLUMN purse.receipt.balance IS 'The wallet''s balance after the call.';
COMMENT ON COLUMN purse.receipt.available IS 'The balance less what is on hold, plus the overdraft.';
COMMENT ON COLUMN purse.receipt.version IS 'The number of the wallet''s journal entries after the call.';
COMMENT ON COLUMN purse.receipt.replayed IS 'True if this is the stored answer to an earlier call with the key.';
COMMENT ON COLUMN purse.receipt.retry_after_ms IS 'With busy, how long to wait before sending the same key again.';

COMMENT ON TABLE purse.wallet IS 'Internal: wallets as booked. Read purse.wallets, which counts due expiries too.';
COMMENT ON COLUMN purse.wallet.balance IS 'The sum of the wallet''s journal deltas.';
COMMENT ON COLUMN purse.wallet.held IS 'The part of the balance that is on hold.';
COMMENT ON COLUMN purse.wallet.expiring IS
  'The free points of grants: credit_remaining plus the purse.later_credit rows.';
COMMENT ON COLUMN purse.wallet.version IS 'The number of the wallet''s journal entries.';
COMMENT ON COLUMN purse.wallet.last_position IS 'The outbox position of the last entry; see purse.event.position.';
COMMENT ON COLUMN purse.wallet.next_hold_expiry IS 'No hold expires before this. NULL without holds.';
COMMENT ON COLUMN purse.wallet.credit_id IS
  'The free grant that is spent first. It lives here so that an order that it covers touches no other table.';
COMMENT ON COLUMN purse.wallet.credit_expires_at IS 'When that grant expires; infinity if never.';
COMMENT ON COLUMN purse.wallet.credit_remaining IS 'What is left of that grant, neither spent nor held.';
COMMENT ON COLUMN purse.wallet.frozen IS 'Whether spending is blocked.';
COMMENT ON COLUMN purse.wallet.user_id IS 'The owner.';
COMMENT ON COLUMN purse.wallet.asset IS 'What the wallet counts.';
COMMENT ON COLUMN purse.wallet.purse_overdraft IS 'How far the wallet may spend below zero. NULL for 0.';
COMMENT ON COLUMN purse.wallet.purse_shortfall IS
  'How far the verbs have left the balance below what is held; NULL if not at all. The CHECK allows that much and no more.';
COMMENT ON COLUMN purse.wallet.purse_pending IS
  'The sum of purse.credit_record.pending, which is no part of the balance. NULL for 0.';
COMMENT ON COLUMN purse.wallet.purse_next_start IS 'No pending grant starts before this. NULL without any.';
COMMENT ON COLUMN purse.wallet.purse_next_expiry IS
  'When the first free grant expires, if that is before credit_expires_at.';
COMMENT ON COLUMN purse.wallet.purse_grants IS 'The serial of the wallet''s last grant.';
COMMENT ON COLUMN purse.wallet.purse_credit_priority IS 'The priority of the grant in credit_id. NULL for 50.';
COMMENT ON COLUMN purse.wallet.purse_credit_serial IS 'The serial of the grant in credit_id. NULL for 0.';
COMMENT ON COLUMN purse.wallet.purse_debt IS 'The sum of purse.debt.owed. NULL until the wallet''s first row there.';
COMMENT ON COLUMN purse.wallet.purse_undrawn IS 'The part of held that rests on the overdraft. NULL for 0.';
COMMENT ON COLUMN purse.wallet.purse_last_claw_back IS 'The version of the newest claw-back of a plain credit.';
COMMENT ON COLUMN purse.wallet.purse_next_period IS 'When the next period of any of its allowances starts.';
COMMENT ON COLUMN purse.wallet.purse_limits IS 'How many limits it has. NULL for 0.';
COMMENT ON COLUMN purse.wallet.purse_heat IS 'The SQL edition''s figures for purse.contention. NULL until a call is contended.';

COMMENT ON SEQUENCE purse.entry_id IS 'Ids of entries and orders. They have gaps.';

COMMENT ON TABLE purse.entry IS
  'Internal, append-only: movements (kind is set) and spent keys (idem_key is set). A call that succeeds is both; '
  'a decline is only a key; an expiry or an incoming transfer is only a movement.';
COMMENT ON COLUMN purse.entry.id IS 'From purse.entry_id. An order''s id is that of its order or hold entry.';
COMMENT ON COLUMN purse.entry.created_at IS 'The clock once the wallet was locked; for an expiry, its moment.';
COMMENT ON COLUMN purse.entry.version IS 'The movement''s number within its wallet, from 1 without gaps.';
COMMENT ON COLUMN purse.entry.delta IS 'The change to the balance.';
COMMENT ON COLUMN purse.entry.balance IS 'The balance after the movement.';
COMMENT ON COLUMN purse.entry.order_id IS 'The order made or named; for duplicate_order, the earlier order.';
COMMENT ON COLUMN purse.entry.asked IS 'The amount as passed; NULL if left to its default.';
COMMENT ON COLUMN purse.entry.receipt_amount IS 'The receipt''s amount, for replays.';
COMMENT ON COLUMN purse.entry.receipt_balance IS 'The receipt''s balance, for replays.';
COMMENT ON COLUMN purse.entry.receipt_available IS 'The receipt''s available, for replays.';
COMMENT ON COLUMN purse.entry.receipt_version IS 'The receipt''s version, for replays.';
COMMENT ON COLUMN purse.entry.source_id IS
  'For transfer_in or a payee''s entry, the other user''s entry. For an expiry or a start, the entry that made the grant. For duplicate_order, the order that was named.';
COMMENT ON COLUMN purse.entry.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.entry.asset IS 'The wallet''s asset; NULL only with unknown_order or unknown_credit.';
COMMENT ON COLUMN purse.entry.kind IS 'The kind of movement; NULL for a decline.';
COMMENT ON COLUMN purse.entry.verb IS 'The function that spent the key.';
COMMENT ON COLUMN purse.entry.status IS 'The receipt''s status, for replays.';
COMMENT ON COLUMN purse.entry.idem_key IS 'The key that the call spent.';
COMMENT ON COLUMN purse.entry.body_hash IS 'As passed.';
COMMENT ON COLUMN purse.entry.order_ref IS 'As passed.';
COMMENT ON COLUMN purse.entry.counterparty IS 'The other user of a transfer; in a payee''s entry, the payer.';
COMMENT ON COLUMN purse.entry.details IS 'As passed, until redacted. Declines keep none.';
COMMENT ON COLUMN purse.entry.credit_ids IS
  'The grants that share in the delta, or in what a hold sets aside; the rest is plain. 0.1.0 listed them only for orders and holds.';
COMMENT ON COLUMN purse.entry.credit_expiries IS 'Only if a grant of 0.1.0 is among credit_ids: the date of each such grant.';
COMMENT ON COLUMN purse.entry.credit_amounts IS 'The share of each of credit_ids, without a sign.';
COMMENT ON COLUMN purse.entry.purse_serials IS 'The serial of each of credit_ids. NULL if all are 0.';
COMMENT ON COLUMN purse.entry.purse_repaid_ids IS
  'The grants whose points became plain here, to repay debt or to undo a claw-back, or that got such points back.';
COMMENT ON COLUMN purse.entry.purse_repaid_serials IS 'The serial of each of purse_repaid_ids.';
COMMENT ON COLUMN purse.entry.purse_repaid_amounts IS 'How much each of purse_repaid_ids gave; negative if it got points back.';
COMMENT ON COLUMN purse.entry.purse_since_0_2 IS
  'True for a key that 0.1.0 did not spend. That stored no credit_id, and no record of a dated credit.';
COMMENT ON COLUMN purse.entry.purse_claw_back IS 'As passed. NULL for false.';
COMMENT ON COLUMN purse.entry.purse_credit_id IS 'As passed.';
COMMENT ON COLUMN purse.entry.purse_priority IS 'As passed, or its default.';
COMMENT ON COLUMN purse.entry.purse_category IS 'As passed.';
COMMENT ON COLUMN purse.entry.purse_payees IS 'The to_user_ids of a payment or its refund.';
COMMENT ON COLUMN purse.entry.purse_parts IS 'The amounts of a payment or its refund.';
COMMENT ON COLUMN purse.entry.purse_revoked IS
  'What an adjustment took from its credit_id, or a waiting revocation from its source_id.';
COMMENT ON COLUMN purse.entry.purse_growth IS 'By how much a renewal changed its hold, with a sign.';
COMMENT ON COLUMN purse.entry.purse_expires_at IS 'The date that a redating, a hold or a renewal set.';
COMMENT ON COLUMN purse.entry.purse_allowance IS 'The name that was passed to set_allowance.';
COMMENT ON COLUMN purse.entry.purse_every IS 'As passed to set_allowance, or its default.';
COMMENT ON COLUMN purse.entry.purse_time_zone IS 'As passed to set_allowance, or its default.';
COMMENT ON COLUMN purse.entry.purse_rollover IS 'As passed to set_allowance, or its default.';
COMMENT ON COLUMN purse.entry.purse_rows IS 'On a call''s last entry in a wallet: the grants, debts, allowances and renewed holds as it left them.';

COMMENT ON TABLE purse.order_state IS
  'Internal: holds and refunded orders, as booked. An order without a row here is paid and unrefunded.';
COMMENT ON COLUMN purse.order_state.id IS 'The order''s entry.';
COMMENT ON COLUMN purse.order_state.amount IS 'What is held or paid; after a capture, what was captured.';
COMMENT ON COLUMN purse.order_state.refunded IS 'The sum of its refunds.';
COMMENT ON COLUMN purse.order_state.expires_at IS 'When the hold lapses, or would have. NULL if never held.';
COMMENT ON COLUMN purse.order_state.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.order_state.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.order_state.state IS 'paid, held, voided or expired.';
COMMENT ON COLUMN purse.order_state.order_ref IS 'As on the order''s entry, so that a hold can lapse without reading it.';
COMMENT ON COLUMN purse.order_state.credit_ids IS
  'The grants that it holds or has spent, in order. An id of 0 stands for plain points between them.';
COMMENT ON COLUMN purse.order_state.credit_expiries IS 'Only if a grant of 0.1.0 is among credit_ids: the date of each such grant.';
COMMENT ON COLUMN purse.order_state.credit_amounts IS 'How much was drawn from each of credit_ids.';
COMMENT ON COLUMN purse.order_state.purse_serials IS 'The serial of each of credit_ids. NULL if all are 0.';
COMMENT ON COLUMN purse.order_state.purse_returned IS
  'Of a payment: what each of its entry''s purse_payees has returned.';
COMMENT ON COLUMN purse.order_state.purse_version IS
  'The version of the order''s entry. NULL if a release before 0.3.0 wrote this row.';
COMMENT ON COLUMN purse.order_state.purse_undrawn IS
  'The part of an open hold that rests on the overdraft. NULL for 0.';
COMMENT ON COLUMN purse.order_state.purse_paid_at IS 'When the hold was captured or finished.';

COMMENT ON TABLE purse.order_ref IS 'Internal: the order refs that are paid or held now.';
COMMENT ON COLUMN purse.order_ref.order_id IS 'The order that has the ref.';
COMMENT ON COLUMN purse.order_ref.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.order_ref.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.order_ref.order_ref IS 'The caller''s order number.';

COMMENT ON TABLE purse.later_credit IS
  'Internal: a wallet''s free grants but the one to be spent first, which is on its purse.wallet row.';
COMMENT ON COLUMN purse.later_credit.id IS 'The entry that brought the credit. A transfer can bring several.';
COMMENT ON COLUMN purse.later_credit.expires_at IS 'When it expires; infinity if never.';
COMMENT ON COLUMN purse.later_credit.remaining IS 'What is neither spent nor held.';
COMMENT ON COLUMN purse.later_credit.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.later_credit.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.later_credit.purse_serial IS 'See purse.credit_record.serial.';
COMMENT ON COLUMN purse.later_credit.purse_priority IS 'The lowest is spent first.';

COMMENT ON TABLE purse.credit_record IS
  'Internal: every grant, used up or not. A plain credit, or one that 0.1.0 made, is here once it is revoked.';
COMMENT ON COLUMN purse.credit_record.id IS 'The entry that brought the credit.';
COMMENT ON COLUMN purse.credit_record.serial IS
  'Counts the wallet''s grants from 1, so the lower is the older. 0 for a credit that got its row when it was revoked.';
COMMENT ON COLUMN purse.credit_record.amount IS 'What was granted.';
COMMENT ON COLUMN purse.credit_record.priority IS 'The lowest is spent first.';
COMMENT ON COLUMN purse.credit_record.starts_at IS 'From when it counts.';
COMMENT ON COLUMN purse.credit_record.expires_at IS
  'When it expires; infinity if never. NULL for a plain credit, which is no grant.';
COMMENT ON COLUMN purse.credit_record.pending IS 'What is not yet booked as started.';
COMMENT ON COLUMN purse.credit_record.revoked IS 'The sum of its revocations.';
COMMENT ON COLUMN purse.credit_record.clawed IS
  'What a claw-back took from plain points, less the points that have come back since.';
COMMENT ON COLUMN purse.credit_record.expired IS 'The sum of its booked expiries.';
COMMENT ON COLUMN purse.credit_record.by_transfer IS 'Whether a transfer brought it.';
COMMENT ON COLUMN purse.credit_record.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.credit_record.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.credit_record.category IS 'The caller''s label.';
COMMENT ON COLUMN purse.credit_record.purse_waiting IS 'What revocations will take if holds release it. NULL for 0.';
COMMENT ON COLUMN purse.credit_record.purse_waiting_version IS
  'They wait only for holds with a lower version than this.';
COMMENT ON COLUMN purse.credit_record.purse_allowance IS 'The name of the allowance that granted it.';

COMMENT ON TABLE purse.debt IS
  'Internal: each debt. One that has an owner stays once it is covered, so that a refund can return what covered it.';
COMMENT ON COLUMN purse.debt.version IS
  'That of the entry that made it, so the lower is the older. 0 for the debt that 0.2.0 left.';
COMMENT ON COLUMN purse.debt.owner IS 'order, claw_back or none.';
COMMENT ON COLUMN purse.debt.owner_id IS
  'The order''s id, or that of the grant that was clawed back. 0 for a plain credit, and for none.';
COMMENT ON COLUMN purse.debt.owner_serial IS 'The serial of that grant, or 0.';
COMMENT ON COLUMN purse.debt.owed IS 'What is not covered yet.';
COMMENT ON COLUMN purse.debt.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.debt.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.debt.credit_ids IS
  'The grants that covered the rest, in order. An id of 0 stands for plain points.';
COMMENT ON COLUMN purse.debt.credit_expiries IS 'As in purse.entry.';
COMMENT ON COLUMN purse.debt.credit_amounts IS 'How much each of credit_ids covered.';
COMMENT ON COLUMN purse.debt.purse_serials IS 'The serial of each of credit_ids.';

COMMENT ON TABLE purse.allowance IS 'Internal: the last terms of each allowance, ended or not, as booked.';
COMMENT ON COLUMN purse.allowance.credit_id IS
  'The entry that set these terms, and the id of every grant made on them.';
COMMENT ON COLUMN purse.allowance.amount IS 'What each period grants.';
COMMENT ON COLUMN purse.allowance.rollover IS 'The most that passes into the next period.';
COMMENT ON COLUMN purse.allowance.priority IS 'That of its grants.';
COMMENT ON COLUMN purse.allowance.every IS 'The length of a period.';
COMMENT ON COLUMN purse.allowance.anchor IS 'The start of period 0.';
COMMENT ON COLUMN purse.allowance.ends_at IS 'No period starts from then on. NULL for never.';
COMMENT ON COLUMN purse.allowance.period IS 'The number of the next period.';
COMMENT ON COLUMN purse.allowance.renews_at IS 'When that starts. NULL if the allowance has ended.';
COMMENT ON COLUMN purse.allowance.period_start IS 'When the period began that it last granted or topped up.';
COMMENT ON COLUMN purse.allowance.running_until IS
  'The latest end of a period that this name has granted or topped up.';
COMMENT ON COLUMN purse.allowance.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.allowance.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.allowance.name IS 'The caller''s name for it.';
COMMENT ON COLUMN purse.allowance.time_zone IS 'Whose calendar its periods follow.';
COMMENT ON COLUMN purse.allowance.category IS 'That of its grants.';

COMMENT ON TABLE purse.spending_limit IS 'Internal: limits, with what counts against each as booked.';
COMMENT ON COLUMN purse.spending_limit.amount IS 'The most that spent and held may be together.';
COMMENT ON COLUMN purse.spending_limit.spent IS 'What matching calls have spent in the window, less its refunds.';
COMMENT ON COLUMN purse.spending_limit.held IS 'The matching open holds.';
COMMENT ON COLUMN purse.spending_limit.window_start IS
  'The start of the window that spent counts, which may be over.';
COMMENT ON COLUMN purse.spending_limit.window_end IS 'Its end.';
COMMENT ON COLUMN purse.spending_limit.every IS 'The length of a window.';
COMMENT ON COLUMN purse.spending_limit.anchor IS 'The start of one window.';
COMMENT ON COLUMN purse.spending_limit.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.spending_limit.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.spending_limit.tag IS
  'The key in details that a call must have. Empty if every call matches.';
COMMENT ON COLUMN purse.spending_limit.value IS 'The value that it must have there.';
COMMENT ON COLUMN purse.spending_limit.name IS 'The caller''s name for it.';
COMMENT ON COLUMN purse.spending_limit.time_zone IS 'Whose calendar its windows follow.';

COMMENT ON TABLE purse.consumer IS 'Internal: the outbox''s consumers.';
COMMENT ON COLUMN purse.consumer.name IS 'The name given to purse.subscribe.';

COMMENT ON TABLE purse.event IS 'Internal: the entries that each consumer has yet to acknowledge.';
COMMENT ON COLUMN purse.event.entry_id IS 'The journal entry.';
COMMENT ON COLUMN purse.event.position IS
  'The order of delivery. It is the call''s time in microseconds, raised where needed to rise within a call and a wallet.';
COMMENT ON COLUMN purse.event.created_at IS 'When the entry was booked.';
COMMENT ON COLUMN purse.event.consumer IS 'The consumer.';
COMMENT ON COLUMN purse.event.user_id IS 'The entry''s user.';

COMMENT ON SEQUENCE purse.lease_token IS
  'Internal: fencing tokens. CACHE must stay 1, or a later holder could get a lower token.';

COMMENT ON TABLE purse.lease IS
  'Internal: one row per leased name. An expired row stays until its name is taken again or purse.maintain() runs.';
COMMENT ON COLUMN purse.lease.token IS 'The holder''s token, shared by all names of one lease.';
COMMENT ON COLUMN purse.lease.acquired_at IS 'When the lease was taken.';
COMMENT ON COLUMN purse.lease.expires_at IS 'When the lease lapses unless it is renewed.';
COMMENT ON COLUMN purse.lease.name_count IS
  'How many names the lease took. With fewer rows left it is lost, even if the clock steps back.';
COMMENT ON COLUMN purse.lease.name IS 'The leased name, compared byte for byte.';

COMMENT ON TABLE purse.sandbox IS 'Internal: one row if this database is for tests, and none if it is real.';
COMMENT ON COLUMN purse.sandbox.ahead IS
  'How far purse.now() is ahead of the server''s clock. In hours, not days, so that it is the same in every time zone.';
COMMENT ON COLUMN purse.sandbox.only_row IS 'Always true.';

COMMENT ON TABLE purse.pruning IS 'Internal: one row once purse.prune has begun. It commits before any entry goes.';
COMMENT ON COLUMN purse.pruning.cut IS 'Entries dated before this may be missing. All later ones are there.';
COMMENT ON COLUMN purse.pruning.deleting IS
  'Lets a DELETE past the journal''s guard. A step of purse.prune sets and clears it, so no other transaction sees it set.';
COMMENT ON COLUMN purse.pruning.last_ids IS
  'The highest pruned id in each range of 2^48, so that a sequence that is set from the rows gives out none again.';
COMMENT ON COLUMN purse.pruning.damaged_ids IS
  'The credits, transfers and payments that disagreed with their entries when the last prune began. It left those entries.';
COMMENT ON COLUMN purse.pruning.only_row IS 'Always true.';

COMMENT ON TABLE purse.pruned_total IS
  'Internal: what a wallet''s pruned movements add up to. purse.reconcile counts it in with those that are left.';
COMMENT ON COLUMN purse.pruned_total.entries IS 'How many there were.';
COMMENT ON COLUMN purse.pruned_total.last_version IS 'The highest of their versions. Lower ones may still be there.';
COMMENT ON COLUMN purse.pruned_total.delta IS 'The sum of their deltas.';
COMMENT ON COLUMN purse.pruned_total.weight IS 'The sum of their balance + delta * version, which checks running balances.';
COMMENT ON COLUMN purse.pruned_total.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.pruned_total.asset IS 'The wallet''s asset.';

COMMENT ON TABLE purse.pruned_key IS 'Internal: the keys of pruned entries.';
COMMENT ON COLUMN purse.pruned_key.hash IS 'purse.key_hash of the key.';

COMMENT ON TABLE purse.pruned_user_key IS 'Internal: takes the place of purse.pruned_key where keys are per user.';
COMMENT ON COLUMN purse.pruned_user_key.hash IS 'purse.user_key_hash of the key.';
COMMENT ON COLUMN purse.pruned_user_key.user_id IS 'The user who spent the key.';

COMMENT ON TABLE purse.admin_action IS 'Internal, append-only: the rows of purse.admin_log.';
COMMENT ON COLUMN purse.admin_action.id IS 'As in purse.admin_log.';
COMMENT ON COLUMN purse.admin_action.created_at IS 'As in purse.admin_log.';
COMMENT ON COLUMN purse.admin_action.user_id IS 'As in purse.admin_log.';
COMMENT ON COLUMN purse.admin_action.asset IS 'As in purse.admin_log.';
COMMENT ON COLUMN purse.admin_action.role IS 'As in purse.admin_log.';
COMMENT ON COLUMN purse.admin_action.action IS 'As in purse.admin_log.';
COMMENT ON COLUMN purse.admin_action.reason IS 'As in purse.admin_log.';
COMMENT ON COLUMN purse.admin_action.before IS 'As in purse.admin_log.';
COMMENT ON COLUMN purse.admin_action.after IS 'As in purse.admin_log.';
