// A sighting must be what the model answers at a version that the call can have found, at some moment while
// the call was under way.
#include "audit/sightings.h"

#include <algorithm>

#include "audit/pruning.h"

namespace workload {
namespace {

// The first and the last moment, and each between them at which the answer may change.
std::set<Time> moments_of(const model::Funds& funds, const Request& request, Time from, Time until) {
  std::set<Time> moments;
  const auto add = [&](Time moment) {
    if (from <= moment && moment <= until) moments.insert(moment);
  };
  add(from);
  add(until);
  add(request.starts_at);
  add(request.until);
  add(request.schedule.anchor);
  for (const auto& allowance : funds.allowances) add(allowance.second.renews_at);
  for (const model::Grant& grant : funds.grants) {
    add(grant.starts_at);
    add(grant.terms.expires_at);
  }
  for (const auto& hold : funds.holds) add(hold.second.expires_at);
  return moments;
}

// Whether the receipt counts entries that were then rolled back.
bool wrote(const Call& call) {
  if (call.receipt.status == Status::ok) return !is_read(call.request.verb);
  return call.orders_ahead > 0 && !call.all_or_nothing;
}

Receipt model_receipt(const Replay& replay, const Call& call, const model::Circumstances& circumstances) {
  model::Wallet wallet = replay.model;
  std::int64_t version = replay.version;
  if (call.orders_ahead > 0) {
    // One order stands for them all.
    Request ahead;
    ahead.amount = call.amount_ahead;
    ahead.tags = call.request.tags;
    model::Circumstances unhindered;
    unhindered.now = circumstances.now;
    unhindered.settings = circumstances.settings;
    if (model::call(wallet, ahead, unhindered).status != Status::ok) return {};
    version += call.orders_ahead - 1;
  }
  const model::Outcome outcome = model::call(wallet, call.request, circumstances);
  if (wrote(call)) {
    version += static_cast<std::int64_t>(wallet.funds.unbooked.size());
  } else if (call.orders_ahead > 0) {
    // A batch that failed shows the wallet as it was before.
    wallet.funds = replay.model.funds;
    model::pass_time(wallet.funds, circumstances.now);
    version = replay.version;
  }
  return receipt_of(wallet, outcome, circumstances, version);
}

bool is_short(model::Funds funds, const model::Circumstances& circumstances, std::int64_t owed) {
  model::pass_time(funds, circumstances.now);
  return !model::can_afford(funds, circumstances.settings.overdraft, owed);
}

// The last version that a call sent at this time must have seen.
std::int64_t version_known_at(const Audit& audit, const Replay& wallet, Time sent) {
  const auto later = std::partition_point(wallet.journal->begin(), wallet.journal->end(),
                                          [&](const Entry& entry) { return entry.at <= sent; });
  const auto known =
      std::find_if(std::make_reverse_iterator(later), wallet.journal->rend(), [&](const Entry& entry) {
        const Decision* decision = decision_for(audit, wallet.id.first, entry.key);
        return decision != nullptr && decision->acknowledged < sent;
      });
  return known == wallet.journal->rend() ? 0 : known->version;
}

}  // namespace

Sightings::Sightings(Audit& audit, Replays& wallets) : audit_(audit), wallets_(wallets) {
  for (const Answer& answer : audit.history.answers) {
    for (const Call& call : answer) file(call);
  }
}

// Replays and successes are checked elsewhere: against the first receipt, and against the journal.
void Sightings::file(const Call& call) {
  const Request& request = call.request;
  const Receipt& receipt = call.receipt;
  const Decision* decision = decision_for(audit_, request.wallet.first, request.key);
  const bool decided = decision != nullptr && decision->call == &call;
  if (decided ? receipt.status == Status::ok : receipt.replayed) return;
  const Time sent = decided ? decision->sent : call.sent;

  Replay& wallet = replay_of(wallets_, request.wallet);
  if (receipt.status == Status::unknown_order || receipt.status == Status::unknown_credit) {
    unknowns_.push_back(&call);
  } else if (receipt.status == Status::unknown_wallet) {
    if (request.order_id || request.credit_id || opens_wallet(request.verb) ||
        wallet.existence.surely_from < (is_read(request.verb) ? call.sees_since : sent)) {
      fault(audit_, call, "the wallet cannot be unknown");
    }
  } else if (receipt.version) {
    if (!opens_wallet(request.verb) && call.received < wallet.existence.maybe_from) {
      fault(audit_, call, "the wallet did not exist");
    }
    const std::int64_t last = *receipt.version;
    const std::int64_t first = wrote(call) ? version_known_at(audit_, wallet, sent) : last;
    wallet.sightings.emplace(first, Sighting{&call, sent, last, std::nullopt});
    if (blames_a_payee(call)) file_with_payees(call, sent);
  }
}

void Sightings::file_with_payees(const Call& call, Time sent) {
  unexplained_shortages_.insert(&call);
  for (const Part& part : call.request.parts) {
    Replay& payee = replay_of(wallets_, {part.payee, call.request.wallet.second});
    const auto last = std::count_if(payee.journal->begin(), payee.journal->end(),
                                    [&](const Entry& entry) { return entry.at <= call.received; });
    payee.sightings.emplace(version_known_at(audit_, payee, sent), Sighting{&call, sent, last, part.amount});
  }
}

bool Sightings::explains(const Replay& wallet, Sighting& sighting) {
  const Call& call = *sighting.call;
  if (const Entry* next = next_entry(wallet)) {
    const Decision* overtaker = decision_for(audit_, wallet.id.first, next->key);
    if (overtaker != nullptr && overtaker->acknowledged < sighting.sent) return false;
  }
  model::Circumstances circumstances = circumstances_of(wallets_, wallet, call, sighting.sent);
  if (is_read(call.request.verb) && circumstances.frozen != call.receipt.frozen) return false;
  std::vector<Settings> possible = possible_settings(wallet, sighting.sent, call.received, false);
  if (call.request.verb == Verb::overdraft) possible = {{call.request.amount.value(), {}}};

  for (const Time now :
       moments_of(wallet.model.funds, call.request, std::max(sighting.sent, wallet.clock), call.received)) {
    for (const Settings& settings : possible) {
      circumstances.now = now;
      circumstances.settings = settings;
      if (sighting.owed) {
        if (is_short(wallet.model.funds, circumstances, *sighting.owed)) return true;
        continue;
      }
      const Receipt expected = model_receipt(wallet, call, circumstances);
      if (agrees(expected, call)) return true;
      sighting.model_says = "the model says " + describe(expected);
    }
  }
  return false;
}

void Sightings::check(Replay& wallet) {
  while (!wallet.sightings.empty() && wallet.sightings.begin()->first <= wallet.version) {
    wallet.open_sightings.push_back(wallet.sightings.extract(wallet.sightings.begin()).mapped());
  }
  wallet.open_sightings.remove_if([&](Sighting& sighting) {
    if (explains(wallet, sighting)) {
      if (sighting.owed) unexplained_shortages_.erase(sighting.call);
      count_old_duplicate(audit_, wallet, *sighting.call);
      return true;
    }
    if (sighting.last_version > wallet.version && next_entry(wallet) != nullptr) return false;
    if (!sighting.owed) fault(audit_, *sighting.call, sighting.model_says);
    return true;
  });
}

// A call names only ids that had committed before it began, so the wallet's last state can judge it.
void Sightings::check_unknown(const Call& call) {
  const Replay& wallet = replay_of(wallets_, call.request.wallet);
  if (model::unknown_in(wallet.model, call.request) == call.receipt.status) return;
  const Decision* decision = decision_for(audit_, wallet.id.first, call.request.key);
  const Time sent = decision != nullptr && decision->call == &call ? decision->sent : call.sent;
  if (!names_something_gone(audit_, wallet, call, sent)) fault(audit_, call, "the wallet has what it names");
}

void Sightings::finish() {
  for (const Call* call : unknowns_) check_unknown(*call);
  for (const Call* call : unexplained_shortages_) fault(audit_, *call, "every payee could return its part");
  for (const auto& wallet : wallets_) {
    for (const auto& later : wallet.second.sightings)
      fault(audit_, *later.second.call, later.second.model_says);
  }
}

}  // namespace workload
