// What each verb does once it is ok. Each returns its own entry, to which a repayment of debt is then added.
#include <algorithm>
#include <stdexcept>

#include "model/wallet.h"

namespace workload::model {
namespace {

// A call in progress.
struct Act {
  Wallet& wallet;
  Funds& funds;
  const Request& request;
  Time now;
  std::int64_t new_id;
  Outcome& outcome;
};

Order& open_order(const Act& act) {
  act.outcome.order_id = act.new_id;
  Order& order = act.wallet.orders[act.new_id];
  order.state = "held";
  order.amount = act.request.amount.value();
  order.order_ref = act.request.order_ref;
  order.dated = act.now;
  if (!order.order_ref.empty()) act.wallet.latest_order_by_ref[order.order_ref] = act.new_id;
  return order;
}

void pay_with(const Act& act, Posting& posting, Order& order, const Lots& lots) {
  spend(act.funds, posting, lots);
  order.state = "paid";
  order.amount = total(lots);
  order.dated = act.now;
  order.paid_with = lots;
  order.refundable = lots;
}

// place_order and pay_order.
Posting& place(const Act& act, const char* kind) {
  Posting& posting = post(act.funds, kind, act.now, act.new_id);
  Order& order = open_order(act);
  pay_with(act, posting, order, draw(act.funds, order.amount));
  if (order.amount == 0) posting.cases.insert(cases::free_order);
  if (order.amount > 0 && available(act.funds, 0) < 0) posting.cases.insert(cases::overdrawn);
  for (const Part& part : act.request.parts) {
    order.returnable[part.payee] = part.amount;
    act.outcome.legs.push_back({part.payee, kind, act.new_id, part.amount, {}});
  }
  return posting;
}

Posting& hold(const Act& act) {
  const Lots lots = draw(act.funds, open_order(act).amount);
  act.funds.holds[act.new_id] = {act.now + act.request.ttl, lots};
  return post(act.funds, "hold", act.now, act.new_id);
}

// Returns what the hold had set aside: nothing, if it has lapsed.
Lots end_hold(const Act& act) {
  act.outcome.order_id = act.request.order_id;
  const auto ended = act.funds.holds.extract(act.request.order_id.value());
  return ended ? ended.mapped().lots : Lots();
}

// capture_order and finish_order.
Posting& capture(const Act& act) {
  const std::int64_t id = act.request.order_id.value();
  Posting& posting = post(act.funds, "capture", act.now, id);
  Order& order = act.wallet.orders.at(id);
  const std::int64_t cost = act.request.amount.value_or(order.amount);
  Lots set_aside = end_hold(act);
  if (set_aside.empty()) {
    posting.cases.insert(cases::finish_after_lapse);
  } else if (cost > order.amount) {
    posting.cases.insert(cases::finish_above_hold);
  }
  Lots lots = take_first(set_aside, cost);
  const Lots excess = draw(act.funds, cost - total(lots));
  lots.insert(lots.end(), excess.begin(), excess.end());
  pay_with(act, posting, order, lots);
  release(act.funds, posting, set_aside);
  if (!order.order_ref.empty()) act.wallet.latest_order_by_ref[order.order_ref] = id;
  act.outcome.amount = cost;
  return posting;
}

Posting& cancel(const Act& act) {
  Posting& posting = post(act.funds, "void", act.now, act.request.order_id);
  Order& order = act.wallet.orders.at(act.request.order_id.value());
  order.state = "voided";
  release(act.funds, posting, end_hold(act));
  act.outcome.amount = order.amount;
  return posting;
}

// refund_order and refund_payment.
Posting& refund(const Act& act, const char* kind) {
  Posting& posting = post(act.funds, kind, act.now, act.request.order_id);
  Order& order = act.wallet.orders.at(act.request.order_id.value());
  const std::int64_t amount = act.request.amount.value_or(total(order.refundable));
  give_back(act.funds, posting, take_last(order.refundable, amount));
  for (const Part& part : act.request.parts) {
    order.returnable.at(part.payee) -= part.amount;
    act.outcome.legs.push_back({part.payee, kind, act.request.order_id, -part.amount, {}});
  }
  act.outcome.amount = amount;
  return posting;
}

// credit_wallet and grant_credit.
Posting& credit(const Act& act) {
  const Request& request = act.request;
  Posting& posting = post(act.funds, request.starts_at > act.now ? "pending" : "credit", act.now);
  Credit& credit = act.wallet.credits[act.new_id];
  credit.dated = act.now;
  credit.amount = request.amount.value();
  if (request.verb == Verb::credit && request.terms.expires_at == never) {
    add_plain(act.funds, posting, credit.amount);
  } else {
    credit.grant = act.funds.grants.size();
    add_grant(act.funds, posting, {act.new_id, request.terms, request.starts_at, credit.amount});
  }
  return posting;
}

Posting& revoke(const Act& act) {
  Posting& posting = post(act.funds, "revocation", act.now);
  Credit& credit = act.wallet.credits.at(act.request.credit_id.value());
  Grant* grant = credit.grant ? &act.funds.grants.at(*credit.grant) : nullptr;
  const std::int64_t expired = grant != nullptr ? grant->expired : 0;
  const std::int64_t wanted =
      std::clamp<std::int64_t>(credit.amount - expired - credit.revoked, 0, act.request.amount.value());

  const std::int64_t left = grant != nullptr ? grant->free + grant->pending : free_plain(act.funds);
  const std::int64_t taken = std::min(wanted, left);
  if (grant != nullptr && grant->pending > 0) {
    grant->pending -= taken;
    posting.cases.insert(cases::pending_revoked);
  } else {
    if (grant != nullptr) grant->free -= taken;
    spend(act.funds, posting, {{credit.grant, taken}});
  }

  const std::int64_t clawed = act.request.claw_back ? wanted - taken : 0;
  add_plain(act.funds, posting, -clawed);
  if (clawed > 0) posting.cases.insert(cases::claw_back);
  if (grant != nullptr) grant->clawed += clawed;
  credit.revoked += taken + clawed;
  act.outcome.amount = taken + clawed;
  return posting;
}

Posting& transfer(const Act& act) {
  Posting& posting = post(act.funds, "transfer_out", act.now);
  const Lots lots = draw(act.funds, act.request.amount.value());
  spend(act.funds, posting, lots);

  Leg leg = {act.request.recipient, "transfer_in", std::nullopt, total(lots), {}};
  for (const Lot& lot : lots) {
    if (!lot.grant) continue;
    const Terms& terms = act.funds.grants.at(*lot.grant).terms;
    auto same = std::find_if(leg.grants.begin(), leg.grants.end(),
                             [&](const Grant& grant) { return grant.terms == terms; });
    if (same == leg.grants.end()) same = leg.grants.insert(same, {0, terms});
    same->amount += lot.amount;
  }
  if (leg.grants.size() > 1) posting.cases.insert(cases::mixed_transfer);
  act.outcome.legs = {leg};
  return posting;
}

Posting& adjust(const Act& act) {
  Posting& posting = post(act.funds, "adjustment", act.now);
  const std::int64_t delta = act.request.amount.value();
  if (delta > 0) {
    add_plain(act.funds, posting, delta);
  } else {
    const Lots lots = draw_back(act.funds, -delta, act.request.credit_id);
    const std::optional<std::size_t> first = lots.front().grant;
    if (first && act.funds.grants.at(*first).id == act.request.credit_id)
      posting.cases.insert(cases::named_credit);
    spend(act.funds, posting, lots);
  }
  return posting;
}

Posting& carry_out(const Act& act) {
  switch (act.request.verb) {
    case Verb::place:
      return place(act, "order");
    case Verb::pay:
      return place(act, "payment");
    case Verb::hold:
      return hold(act);
    case Verb::capture:
    case Verb::finish:
      return capture(act);
    case Verb::cancel:
      return cancel(act);
    case Verb::refund:
      return refund(act, "refund");
    case Verb::refund_payment:
      return refund(act, "payment_refund");
    case Verb::credit:
    case Verb::grant:
      return credit(act);
    case Verb::revoke:
      return revoke(act);
    case Verb::transfer:
      return transfer(act);
    case Verb::adjust:
      return adjust(act);
    case Verb::get:
    case Verb::lock:
    case Verb::overdraft:
      break;
  }
  throw std::logic_error("a read has no effect");
}

}  // namespace

Outcome call(Wallet& wallet, const Request& request, const Circumstances& circumstances) {
  Outcome outcome;
  pass_time(wallet.funds, circumstances.now);
  if (is_read(request.verb)) return outcome;

  outcome.amount = request.amount;
  outcome.status = status_of(wallet, request, circumstances);
  if (outcome.status == Status::duplicate_order) {
    outcome.order_id = standing_order(
        wallet, request.order_id ? wallet.orders.at(*request.order_id).order_ref : request.order_ref);
  }
  if (outcome.status != Status::ok) return outcome;

  repay_debt(wallet.funds,
             carry_out({wallet, wallet.funds, request, circumstances.now, circumstances.new_id, outcome}));
  return outcome;
}

void receive(Wallet& wallet, const Leg& leg, std::int64_t id, Time now) {
  Funds& funds = wallet.funds;
  Posting& posting = post(funds, leg.kind, now, leg.order_id);
  if (leg.delta < 0) {
    spend(funds, posting, draw_back(funds, -leg.delta, std::nullopt));
  } else {
    std::int64_t plain = leg.delta;
    for (Grant grant : leg.grants) {
      grant.id = id;
      plain -= grant.amount;
      add_grant(funds, posting, grant);
    }
    add_plain(funds, posting, plain);
  }
  if (leg.kind == "transfer_in") wallet.credits[id] = {now, leg.delta, 0, std::nullopt, true};
  repay_debt(funds, posting);
}

}  // namespace workload::model
