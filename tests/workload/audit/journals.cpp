// Replays each wallet's journal through the model. An entry must be what the model makes of the call that it
// names, or of another wallet's call that reaches this one, or else one that time or a release brings.
#include <algorithm>
#include <set>

#include "audit/replay.h"
#include "audit/sightings.h"
#include "audit/views.h"

namespace workload {
namespace {

bool is_leg(const Entry& entry) { return !entry.counterparty.empty() && entry.kind != "transfer_out"; }

bool is_due(const Entry& entry) { return entry.key.empty() && !is_leg(entry); }

std::int64_t delta_of(const Allocations& allocations) {
  std::int64_t sum = 0;
  for (const auto& allocation : allocations) sum += allocation.second;
  return sum;
}

// The functions that return a string return what is wrong with the entry, or nothing.

// Entries of one moment may come in any order.
std::string tick_off(Audit& audit, std::deque<model::Posting>& unbooked, const Entry& entry) {
  if (unbooked.empty()) return "the model has nothing due";
  const model::Posting& first = unbooked.front();
  const auto match = std::find_if(unbooked.begin(), unbooked.end(), [&](const model::Posting& posting) {
    return posting.at == first.at && posting.at == entry.at && posting.kind == entry.kind &&
           posting.order_id == entry.order_id && posting.allocations == entry.allocations &&
           delta_of(posting.allocations) == entry.delta;
  });
  if (match == unbooked.end()) {
    return "it has order " + describe(entry.order_id) + " and " + describe(entry.allocations) +
           "; the model has " + first.kind + " at " + std::to_string(first.at) + " with order " +
           describe(first.order_id) + " and " + describe(first.allocations);
  }
  for (const char* met : match->cases) ++audit.counts[met];
  unbooked.erase(match);
  return "";
}

class JournalAudit {
 public:
  JournalAudit(Audit& audit, Replays& wallets)
      : audit_(audit), wallets_(wallets), sightings_(audit, wallets) {}

  // Returns whether every entry was right.
  bool run() {
    for (auto& wallet : wallets_) ready_.push_back(&wallet.second);
    for (Replay* wallet : ready_) sightings_.check(*wallet);
    // A wallet stops at a leg whose sender has not got that far. The sender then makes it ready again.
    while (!ready_.empty()) {
      Replay& wallet = *ready_.back();
      ready_.pop_back();
      while (step(wallet)) sightings_.check(wallet);
    }
    if (std::any_of(wallets_.begin(), wallets_.end(),
                    [](const auto& wallet) { return wallet.second.derailed; })) {
      return false;
    }
    bool complete = true;
    for (const auto& wallet : wallets_) complete = check_complete(wallet.second) && complete;
    if (complete) sightings_.finish();
    return complete;
  }

 private:
  // Takes the wallet's next entry, if it has one and can.
  bool step(Replay& wallet) {
    const Entry* entry = next_entry(wallet);
    if (entry == nullptr || wallet.derailed) return false;
    if (is_leg(*entry) && wallet.arriving[entry->counterparty].empty()) return false;

    const std::string problem = book(wallet, *entry);
    if (!problem.empty()) {
      audit_.problems.push_back(describe(wallet.id) + " version " + std::to_string(entry->version) + " (" +
                                entry->kind + " of " + std::to_string(entry->delta) + " at " +
                                std::to_string(entry->at) + ", key " + entry->key + "): " + problem);
      wallet.derailed = true;
      return false;
    }
    wallet.version = entry->version;
    wallet.clock = entry->at;
    wallet.journal_balance = entry->balance;
    if (!is_due(*entry)) wallet.version_after_last_call = wallet.version;
    return true;
  }

  std::string book(Replay& wallet, const Entry& entry) {
    if (!entry_ids_.insert(entry.id).second) return "another entry has its id";
    if (entry.version != wallet.version + 1) return "a version is missing or repeated";
    if (entry.balance != wallet.journal_balance + entry.delta) return "its balance does not follow";
    if (entry.at < wallet.clock || entry.at > audit_.books.views.read_at) return "its date is out of order";

    model::Funds& funds = wallet.model.funds;
    model::pass_time(funds, entry.at);
    if (!is_due(entry)) {
      if (!funds.unbooked.empty())
        return "an entry of kind " + funds.unbooked.front().kind + " was due first";
      std::string problem = is_leg(entry) ? book_leg(wallet, entry) : book_call(wallet, entry);
      if (!problem.empty()) return problem;
    }
    return tick_off(audit_, funds.unbooked, entry);
  }

  static std::string book_leg(Replay& wallet, const Entry& entry) {
    std::list<Arrival>& arriving = wallet.arriving[entry.counterparty];
    const auto [decision, leg] = arriving.front();
    arriving.pop_front();
    const Call& call = *decision->call;
    if (entry.at < decision->sent || entry.at > call.received) return "dated outside " + describe(call);

    const auto possible = possible_settings(wallet, decision->sent, call.received, true);
    if (std::none_of(possible.begin(), possible.end(), [&, owed = -leg.delta](const Settings& settings) {
          return model::can_afford(wallet.model.funds, settings.overdraft, owed);
        })) {
      return "too little was available for " + describe(call);
    }
    model::receive(wallet.model, leg, entry.id, entry.at);
    return "";
  }

  std::string book_call(Replay& wallet, const Entry& entry) {
    const Decision* decision = decision_for(audit_, wallet.id.first, entry.key);
    if (decision == nullptr || wallet.unbooked_calls.erase(decision->call) == 0) {
      return "no acknowledged call accounts for it";
    }
    const Call& call = *decision->call;
    const auto wrong = [&](const std::string& why) { return describe(call) + ": " + why; };
    if (entry.at < decision->sent || entry.at > call.received) return wrong("dated outside the call");
    if (entry.at >= call.request.terms.expires_at) return wrong("it had already expired");
    if (entry.counterparty != call.request.recipient) return wrong("wrong counterparty");

    model::Circumstances circumstances = circumstances_of(wallets_, wallet, call, decision->sent);
    circumstances.now = entry.at;
    circumstances.new_id = entry.id;
    model::Outcome outcome;
    const auto answer = [&](model::Wallet& state, const Settings& settings) {
      circumstances.settings = settings;
      outcome = model::call(state, call.request, circumstances);
      const auto written = static_cast<std::int64_t>(state.funds.unbooked.size());
      return receipt_of(state, outcome, circumstances, wallet.version + written);
    };
    // There is a choice only near a change whose answer was lost.
    const auto possible = possible_settings(wallet, decision->sent, call.received, true);
    const auto settings = std::find_if(possible.begin(), possible.end() - 1, [&](const Settings& candidate) {
      model::Wallet trial = wallet.model;
      return agrees(answer(trial, candidate), call);
    });
    const Receipt expected = answer(wallet.model, *settings);
    if (!agrees(expected, call)) return wrong("the model says " + describe(expected));
    if (!expected.id && call.receipt.id != entry.id) return wrong("wrong id");

    for (const model::Leg& leg : outcome.legs) {
      Replay& other = replay_of(wallets_, {leg.user, wallet.id.second});
      other.arriving[wallet.id.first].push_back({decision, leg});
      ready_.push_back(&other);
    }
    return "";
  }

  bool check_complete(const Replay& wallet) {
    const std::size_t problems = audit_.problems.size();
    if (const Entry* entry = next_entry(wallet)) {
      fault(audit_, wallet.id,
            "nobody sent the " + entry->kind + " of version " + std::to_string(entry->version));
      return false;
    }
    for (const auto& sender : wallet.arriving) {
      for (const Arrival& arrival : sender.second) {
        fault(audit_, *arrival.decision->call, "it never reached " + describe(wallet.id));
      }
    }
    for (const Call* call : wallet.unbooked_calls)
      fault(audit_, *call, "acknowledged, but not in the journal");
    return audit_.problems.size() == problems;
  }

  Audit& audit_;
  Replays& wallets_;
  Sightings sightings_;
  std::vector<Replay*> ready_;
  std::set<std::int64_t> entry_ids_;
};

Replays prepare_replays(const Audit& audit) {
  Replays wallets;
  for (const auto& shown : audit.books.views.wallets) replay_of(wallets, shown.first);
  for (const auto& [id, journal] : audit.journals) replay_of(wallets, id).journal = &journal;
  for (const auto& [id, spells] : audit.history.freezes) replay_of(wallets, id).freezes = spells;
  for (const auto& [id, spell] : audit.history.openings) replay_of(wallets, id).existence = spell;
  for (const auto& [id, changes] : audit.history.settings) {
    std::vector<SettingsChange>& known = replay_of(wallets, id).changes;
    known.insert(known.end(), changes.begin(), changes.end());
  }
  for (const auto& [key, decision] : audit.decisions) {
    const Call& call = *decision.call;
    if (call.receipt.status != Status::ok) continue;
    Replay& wallet = replay_of(wallets, call.request.wallet);
    wallet.unbooked_calls.insert(&call);
    if (opens_wallet(call.request.verb)) {
      wallet.existence.maybe_from = std::min(wallet.existence.maybe_from, decision.sent);
      wallet.existence.surely_from = std::min(wallet.existence.surely_from, decision.acknowledged);
    }
  }
  return wallets;
}

}  // namespace

void audit_wallets(Audit& audit) {
  Replays wallets = prepare_replays(audit);
  if (!JournalAudit(audit, wallets).run()) return;
  for (auto& wallet : wallets) audit_views(audit, wallet.second);
}

}  // namespace workload
