// What each verb does once it is ok. Each returns its own entry, to which a repayment of debt is then added.
#include <algorithm>
#include <stdexcept>

#include "model/wallet.h"

namespace workload::model {
namespace {

constexpr Time longest_hold = 90 * day;

// A call in progress.
struct Act {
  Wallet& wallet;
  Funds& funds;
  const Request& request;
  Time now;
  std::int64_t new_id;
  Outcome& outcome;
};

Order& open_order(const Act& act, const Posting& posting) {
  act.outcome.order_id = act.new_id;
  Order& order = act.wallet.orders[act.new_id];
  order.state = "held";
  order.amount = act.request.amount.value();
  order.order_ref = act.request.order_ref;
  order.tags = act.request.tags;
  order.placed = posting.version;
  order.placed_at = act.now;
  order.dated = act.now;
  if (!order.order_ref.empty()) act.wallet.latest_order_by_ref[order.order_ref] = act.new_id;
  return order;
}

void pay_with(const Act& act, Posting& posting, Order& order, const Lots& lots) {
  spend(act.funds, posting, order.amount, lots, posting.order_id);
  order.state = "paid";
  order.dated = act.now;
  order.paid_with = lots;
  order.refundable = lots;
}

// place_order, bill_usage and pay_order.
Posting& place(const Act& act, const char* kind) {
  Posting& posting = post(act.funds, kind, act.now, act.new_id);
  Order& order = open_order(act, posting);
  pay_with(act, posting, order, draw(act.funds, order.amount));
  if (order.amount == 0) posting.cases.insert(cases::free_order);
  for (const Part& part : act.request.parts) {
    order.returnable[part.payee] = part.amount;
    act.outcome.legs.push_back({part.payee, kind, act.new_id, part.amount, {}});
  }
  return posting;
}

void grow(Funds& funds, Posting& posting, Hold& hold, std::int64_t amount) {
  const Lots lots = draw(funds, amount);
  for (const Lot& lot : lots) {
    if (lot.grant) stop_waiting_in_vain(funds, *lot.grant);
  }
  hold.lots.insert(hold.lots.end(), lots.begin(), lots.end());
  hold.undrawn += amount - total(lots);
  if (amount > total(lots)) posting.cases.insert(cases::overdrawn_hold);
}

Posting& hold(const Act& act) {
  Posting& posting = post(act.funds, "hold", act.now, act.new_id);
  Hold& hold = act.funds.holds[act.new_id] = {posting.version, act.now + act.request.ttl};
  grow(act.funds, posting, hold, open_order(act, posting).amount);
  return posting;
}

Posting& renew(const Act& act) {
  const std::int64_t id = act.request.order_id.value();
  Posting& posting = post(act.funds, "hold_renewal", act.now, id);
  Order& order = act.wallet.orders.at(id);
  Hold& hold = act.funds.holds.at(id);
  const std::int64_t growth = act.request.amount.value() - order.amount;
  order.amount += growth;
  hold.expires_at = std::min(act.now + act.request.ttl, order.placed_at + longest_hold);
  if (hold.expires_at < act.now + act.request.ttl) posting.cases.insert(cases::longest_hold);
  if (growth > 0) {
    grow(act.funds, posting, hold, growth);
    posting.cases.insert(cases::growth);
  } else if (growth < 0) {
    const std::int64_t undrawn = std::min(-growth, hold.undrawn);
    hold.undrawn -= undrawn;
    release(act.funds, posting, take_last(hold.lots, -growth - undrawn), hold.placed);
    posting.cases.insert(cases::shrinking);
  }
  act.outcome.order_id = id;
  return posting;
}

// Returns what the hold had set aside: nothing, if it has lapsed.
Lots end_hold(const Act& act) {
  act.outcome.order_id = act.request.order_id;
  const auto ended = act.funds.holds.extract(act.request.order_id.value());
  return ended ? ended.mapped().lots : Lots();
}

// Takes up to `cost` from a hold's points and the free ones together, and leaves the hold's others in
// spending order.
Lots draw_with_hold(const Act& act, Posting& posting, Lots& set_aside, std::int64_t cost) {
  std::set<std::size_t> grants = free_grants(act.funds);
  for (const Lot& lot : set_aside) {
    if (lot.grant) grants.insert(*lot.grant);
  }
  const std::vector<Place> order = in_spending_order(act.funds, grants);
  std::vector<Place> sources = order;
  std::stable_partition(sources.begin(), sources.end(), [&](const Place& place) {
    return place && act.funds.grants[*place].terms.expires_at <= act.now;
  });
  Lots lots;
  for (const Place& source : sources) {
    const std::int64_t from_hold = take_from(set_aside, source, cost);
    const std::int64_t from_free = std::min(cost - from_hold, free_points(act.funds, source));
    free_points(act.funds, source) -= from_free;
    cost -= from_hold + from_free;
    if (from_hold + from_free > 0) lots.push_back({source, from_hold + from_free});
    if (from_free > 0 && total(set_aside) > 0) posting.cases.insert(cases::free_before_held);
  }
  Lots rest;
  for (const Place& source : order) rest.push_back({source, total_of(set_aside, source)});
  set_aside = rest;
  return lots;
}

// capture_order and finish_order.
Posting& capture(const Act& act) {
  const std::int64_t id = act.request.order_id.value();
  Posting& posting = post(act.funds, "capture", act.now, id);
  Order& order = act.wallet.orders.at(id);
  const std::int64_t cost = act.request.amount.value_or(order.amount);
  if (state_of(act.wallet, id) == "expired") {
    posting.cases.insert(cases::finish_after_lapse);
  } else if (cost > order.amount) {
    posting.cases.insert(cases::finish_above_hold);
  }
  order.amount = cost;
  Lots set_aside = end_hold(act);
  pay_with(act, posting, order, draw_with_hold(act, posting, set_aside, cost));
  release(act.funds, posting, set_aside, order.placed);
  if (!order.order_ref.empty()) act.wallet.latest_order_by_ref[order.order_ref] = id;
  act.outcome.amount = cost;
  return posting;
}

Posting& cancel(const Act& act) {
  Posting& posting = post(act.funds, "void", act.now, act.request.order_id);
  Order& order = act.wallet.orders.at(act.request.order_id.value());
  order.state = "voided";
  release(act.funds, posting, end_hold(act), order.placed);
  act.outcome.amount = order.amount;
  return posting;
}

// refund_order and refund_payment.
Posting& refund(const Act& act, const char* kind) {
  Posting& posting = post(act.funds, kind, act.now, act.request.order_id);
  Order& order = act.wallet.orders.at(act.request.order_id.value());
  const std::int64_t amount = act.request.amount.value_or(order.amount - order.refunded);
  order.refunded += amount;
  give_back(act.funds, posting, amount, order.refundable, order.placed);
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
  const std::int64_t amount = request.amount.value();
  act.wallet.credits[act.new_id] = {act.now, amount, request.verb};
  if (request.verb == Verb::credit && request.terms.expires_at == never) {
    add_plain(act.funds, posting, amount);
  } else {
    add_grant(act.funds, posting, {act.new_id, request.terms, request.starts_at, amount});
  }
  return posting;
}

Posting& allow(const Act& act) {
  act.wallet.credits[act.new_id] = {act.now, 0, Verb::allowance};
  const std::int64_t before = balance(act.funds);
  Posting& posting = set_allowance(act.funds, act.request, act.new_id, act.now);
  act.outcome.amount = balance(act.funds) - before;
  return posting;
}

Posting& take_back(const Act& act) {
  Posting& posting = post(act.funds, "revocation", act.now);
  act.outcome.amount = revoke(act.wallet, posting, act.request);
  return posting;
}

// redate_credit and redate_category.
Posting& move_date(const Act& act) {
  Posting& posting = post(act.funds, "redating", act.now);
  act.outcome.amount = redate(act.funds, posting, act.request);
  return posting;
}

Posting& transfer(const Act& act) {
  Posting& posting = post(act.funds, "transfer_out", act.now);
  const std::int64_t amount = act.request.amount.value();
  const Lots lots = draw(act.funds, amount);
  spend(act.funds, posting, amount, lots);
  act.wallet.transfers.push_back({act.now, amount, act.request.tags});

  Leg leg = {act.request.recipient, "transfer_in", std::nullopt, amount, {}};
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
    if (act.request.credit_id) count_as_revoked(act.wallet, posting, *act.request.credit_id, lots);
    spend(act.funds, posting, -delta, lots);
  }
  return posting;
}

Posting& carry_out(const Act& act) {
  switch (act.request.verb) {
    case Verb::place:
    case Verb::bill:
      return place(act, "order");
    case Verb::pay:
      return place(act, "payment");
    case Verb::hold:
      return hold(act);
    case Verb::renew:
      return renew(act);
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
      return take_back(act);
    case Verb::redate:
    case Verb::redate_category:
      return move_date(act);
    case Verb::allowance:
      return allow(act);
    case Verb::transfer:
      return transfer(act);
    case Verb::adjust:
      return adjust(act);
    case Verb::get:
    case Verb::lock:
    case Verb::overdraft:
    case Verb::limit:
      break;
  }
  throw std::logic_error("a read has no effect");
}

}  // namespace

Outcome call(Wallet& wallet, const Request& request, const Circumstances& circumstances) {
  Outcome outcome;
  pass_time(wallet.funds, circumstances.now);
  if (request.verb == Verb::limit) {
    outcome.amount = used(wallet, limit_in(request), circumstances.now);
  }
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
    spend(funds, posting, -leg.delta, draw_back(funds, -leg.delta, std::nullopt));
  } else {
    std::int64_t plain = leg.delta;
    for (Grant grant : leg.grants) {
      grant.id = id;
      plain -= grant.amount;
      add_grant(funds, posting, grant);
    }
    add_plain(funds, posting, plain);
  }
  if (leg.kind == "transfer_in") wallet.credits[id] = {now, 0, Verb::transfer};
  repay_debt(funds, posting);
}

}  // namespace workload::model
