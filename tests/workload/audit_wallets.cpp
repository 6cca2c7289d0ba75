// Replays each wallet's journal through the model. An entry must be what the model makes of the
// call that it names, or an expiry that is due. A receipt that left no entry (a decline, a read, a
// call rolled back) is a sighting: it must be what the model answers at the version that it shows,
// at some moment while the call was under way.
#include <algorithm>
#include <deque>
#include <list>
#include <set>

#include "audit.h"
#include "model.h"

namespace workload {
namespace {

// The most expiries that a refund, capture or void is taken to book behind its own entry.
constexpr std::int64_t most_late_expiries = 32;

struct Sighting {
  const Call* call = nullptr;
  Time sent = 0;
  std::int64_t last_version = 0;  // Of those that it may have been decided at.
  std::string model_says = "the wallet had no such version at the time";
};

struct Replay {
  WalletId id;
  WalletBooks books;
  Spell existence;
  std::vector<Spell> freezes;
  std::multimap<std::int64_t, Sighting> sightings;  // By the first version to try.
  std::list<Sighting> open_sightings;
  std::set<const Call*> unbooked_calls;
  std::map<std::string, std::deque<model::Points>> arriving;  // Transfers, by sender.

  model::Wallet model;
  std::int64_t version = 0;
  std::int64_t version_after_last_call = 0;
  std::int64_t journal_balance = 0;
  Time clock = 0;
  bool derailed = false;  // After one wrong entry the rest would only add noise.
};

using Replays = std::map<WalletId, Replay>;

bool is_expiry(const Entry& entry) { return entry.kind == "expiry" || entry.kind == "hold_expiry"; }

const Entry* next_entry(const Replay& wallet) {
  const auto position = static_cast<std::size_t>(wallet.version);
  return position < wallet.books.journal.size() ? &wallet.books.journal[position] : nullptr;
}

// Whether the call can have found itself inside one of the spells, or outside them all.
bool possible(bool inside, const std::vector<Spell>& spells, Time from, Time until) {
  if (inside) {
    return std::any_of(spells.begin(), spells.end(), [&](const Spell& spell) {
      return spell.maybe_from <= until && from <= spell.maybe_until;
    });
  }
  return std::none_of(spells.begin(), spells.end(), [&](const Spell& spell) {
    return spell.surely_from < from && until < spell.surely_until;
  });
}

std::string describe(const model::Outcome& outcome) {
  return std::string("the model says ") + name_of(outcome.status) + " amount " +
         workload::describe(outcome.amount) + " balance " + std::to_string(model::balance(outcome.funds)) +
         " available " + std::to_string(model::available(outcome.funds));
}

bool agrees(const model::Outcome& outcome, const Receipt& receipt) {
  return outcome.status == receipt.status && (!outcome.amount || outcome.amount == receipt.amount) &&
         (receipt.status != Status::duplicate_order || outcome.order_id == receipt.id) &&
         model::balance(outcome.funds) == receipt.balance &&
         model::available(outcome.funds) == receipt.available;
}

class WalletAudit {
 public:
  explicit WalletAudit(Audit& audit) : audit_(audit) {}

  void run() {
    for (const auto& [id, books] : audit_.books.wallets) replay_of(id).books = books;
    for (const auto& [id, spells] : audit_.history.freezes) replay_of(id).freezes = spells;
    for (const auto& [id, spell] : audit_.history.openings) replay_of(id).existence = spell;
    for (const auto& keyed : audit_.decisions) note_success(keyed.second);
    for (const Answer& answer : audit_.history.answers) {
      for (const Call& call : answer) sort_in(call);
    }
    for (auto& wallet : wallets_) check_sightings(wallet.second);

    // A wallet stops at a transfer whose sender has not got that far, and goes on in a later round.
    for (bool moved = true; moved;) {
      moved = false;
      for (auto& wallet : wallets_) {
        while (step(wallet.second)) moved = true;
      }
    }
    const bool derailed = std::any_of(wallets_.begin(), wallets_.end(),
                                      [](const auto& wallet) { return wallet.second.derailed; });
    if (derailed) return;
    for (auto& wallet : wallets_) finish(wallet.second);
  }

 private:
  Replay& replay_of(const WalletId& id) {
    Replay& wallet = wallets_[id];
    wallet.id = id;
    return wallet;
  }

  void note_success(const Decision& decision) {
    const Call& call = *decision.call;
    if (call.receipt.status != Status::ok) return;
    Replay& wallet = replay_of(call.request.wallet);
    wallet.unbooked_calls.insert(&call);
    if (call.request.verb == Verb::credit) {
      wallet.existence.maybe_from = std::min(wallet.existence.maybe_from, decision.sent);
      wallet.existence.surely_from = std::min(wallet.existence.surely_from, decision.acknowledged);
    }
    if (call.request.verb == Verb::place || call.request.verb == Verb::hold) {
      order_owners_[call.receipt.id.value_or(0)] = call.request.wallet.first;
    }
  }

  const Decision* decision_for(const std::string& user, const std::string& key) const {
    const auto found = audit_.decisions.find(scoped_key(audit_, user, key));
    return found == audit_.decisions.end() ? nullptr : &found->second;
  }

  // Checks a receipt that shows no wallet, or files it as a sighting. Replays and successes are
  // checked elsewhere: against the first receipt, and against the journal.
  void sort_in(const Call& call) {
    const Request& request = call.request;
    const Receipt& receipt = call.receipt;
    const Decision* decision = decision_for(request.wallet.first, request.key);
    const bool decided = decision != nullptr && decision->call == &call;
    if (decided ? receipt.status == Status::ok : receipt.replayed) return;
    const Time sent = decided ? decision->sent : call.sent;

    Replay& wallet = replay_of(request.wallet);
    if (receipt.status == Status::unknown_order) {
      if (!request.order_id || order_owners_[*request.order_id] == request.wallet.first) {
        fault(audit_, call, "the user has this order");
      }
    } else if (receipt.status == Status::unknown_wallet) {
      if (request.order_id || request.verb == Verb::credit ||
          wallet.existence.surely_from < (is_read(request.verb) ? call.sees_since : sent)) {
        fault(audit_, call, "the wallet cannot be unknown");
      }
    } else if (receipt.version) {
      if (request.verb != Verb::credit && call.received < wallet.existence.maybe_from) {
        fault(audit_, call, "the wallet did not exist");
      }
      const bool wrote = receipt.status == Status::ok && !is_read(request.verb);
      const std::int64_t ahead = wrote || !call.all_or_nothing ? call.orders_ahead : 0;
      const std::int64_t last = *receipt.version - ahead - (wrote ? 1 : 0);
      const std::int64_t first = wrote && request.order_id ? last - most_late_expiries : last;
      wallet.sightings.emplace(first, Sighting{&call, sent, last});
    }
  }

  // The circumstances in which the call got its receipt, where the clients cannot rule them out.
  model::Circumstances circumstances_of(const Replay& wallet, const Call& call, Time from, Time until) {
    const Request& request = call.request;
    const Receipt& receipt = call.receipt;
    model::Circumstances circumstances;
    circumstances.now = from;
    circumstances.new_order_id = receipt.id.value_or(0);

    const bool frozen = receipt.frozen || receipt.status == Status::wallet_frozen;
    circumstances.frozen = possible(frozen, wallet.freezes, from, until) == frozen;
    if (request.verb == Verb::transfer) {
      const Spell& spell = replay_of({request.recipient, request.wallet.second}).existence;
      const bool exists = receipt.status != Status::unknown_recipient;
      circumstances.recipient_exists = possible(exists, {spell}, from, until) == exists;
    }
    // A call that succeeds compares the version first, and may then book expiries.
    circumstances.version = wallet.version;
    if (receipt.status == Status::ok && request.expected_version) {
      circumstances.version =
          std::clamp(*request.expected_version, wallet.version_after_last_call, wallet.version);
    }
    return circumstances;
  }

  bool explains(const Replay& wallet, Sighting& sighting) {
    const Call& call = *sighting.call;
    if (const Entry* next = next_entry(wallet)) {
      const Decision* overtaker = decision_for(wallet.id.first, next->key);
      if (overtaker != nullptr && overtaker->acknowledged < sighting.sent) return false;
    }
    std::set<Time> moments = {std::max(sighting.sent, wallet.clock)};
    const Time from = *moments.begin();
    for (const auto& lot : wallet.model.funds.free) moments.insert(lot.first);
    for (const auto& hold : wallet.model.funds.holds) {
      moments.insert(hold.second.expires_at);
      for (const auto& lot : hold.second.points) moments.insert(lot.first);
    }
    if (const auto order = wallet.model.orders.find(call.request.order_id.value_or(0));
        order != wallet.model.orders.end()) {
      for (const auto& lot : order->second.refundable) moments.insert(lot.first);
    }

    model::Circumstances circumstances = circumstances_of(wallet, call, sighting.sent, call.received);
    if (is_read(call.request.verb) && circumstances.frozen != call.receipt.frozen) return false;
    circumstances.spent_ahead = call.amount_ahead;
    for (auto now = moments.find(from); now != moments.end() && *now <= call.received; ++now) {
      circumstances.now = *now;
      model::Outcome outcome = model::decide(wallet.model, call.request, circumstances);
      if (call.all_or_nothing && outcome.status != Status::ok) {
        outcome.funds = wallet.model.funds;
        model::pass_time(outcome.funds, *now);
      }
      if (agrees(outcome, call.receipt)) return true;
      sighting.model_says = describe(outcome);
    }
    return false;
  }

  void check_sightings(Replay& wallet) {
    while (!wallet.sightings.empty() && wallet.sightings.begin()->first <= wallet.version) {
      wallet.open_sightings.push_back(wallet.sightings.extract(wallet.sightings.begin()).mapped());
    }
    wallet.open_sightings.remove_if([&](Sighting& sighting) {
      if (explains(wallet, sighting)) return true;
      if (sighting.last_version > wallet.version && next_entry(wallet) != nullptr) return false;
      fault(audit_, *sighting.call, sighting.model_says);
      return true;
    });
  }

  // Takes the wallet's next entry, if it has one and can.
  bool step(Replay& wallet) {
    const Entry* entry = next_entry(wallet);
    if (entry == nullptr || wallet.derailed) return false;
    if (entry->kind == "transfer_in" && wallet.arriving[entry->counterparty].empty()) return false;

    const std::string problem = book(wallet, *entry);
    if (!problem.empty()) {
      audit_.problems.push_back(workload::describe(wallet.id) + " version " + std::to_string(entry->version) +
                                " (" + entry->kind + " of " + std::to_string(entry->delta) + " at " +
                                std::to_string(entry->at) + "): " + problem);
      wallet.derailed = true;
      return false;
    }
    wallet.version = entry->version;
    wallet.clock = entry->at;
    wallet.journal_balance = entry->balance;
    if (!is_expiry(*entry)) wallet.version_after_last_call = wallet.version;
    check_sightings(wallet);
    return true;
  }

  // These return what is wrong with the entry, or nothing.
  std::string book(Replay& wallet, const Entry& entry) {
    if (!entry_ids_.insert(entry.id).second) return "another entry has its id";
    if (entry.version != wallet.version + 1) return "a version is missing or repeated";
    if (entry.balance != wallet.journal_balance + entry.delta) return "its balance does not follow";
    if (entry.at < wallet.clock || entry.at > audit_.books.read_at) return "its date is out of order";

    model::Funds& funds = wallet.model.funds;
    model::pass_time(funds, entry.at);
    if (is_expiry(entry)) return book_expiry(funds, entry);
    if (!funds.unbooked_points.empty() || !funds.unbooked_holds.empty()) return "an expiry was due first";
    if (entry.kind != "transfer_in") return book_call(wallet, entry);

    std::deque<model::Points>& arriving = wallet.arriving[entry.counterparty];
    if (model::total(arriving.front()) != entry.delta) return "another amount was sent";
    model::receive(funds, arriving.front(), entry.at);
    arriving.pop_front();
    return "";
  }

  static std::string book_expiry(model::Funds& funds, const Entry& entry) {
    if (entry.kind == "hold_expiry") {
      const auto hold = funds.unbooked_holds.extract(entry.order_id.value_or(0));
      return hold && hold.mapped() == entry.at && entry.delta == 0 ? "" : "no such hold expired then";
    }
    std::int64_t& due = funds.unbooked_points[entry.at];
    if (entry.delta >= 0 || -entry.delta > due)
      return "the model has " + std::to_string(due) + " expire then";
    due += entry.delta;
    if (due == 0) funds.unbooked_points.erase(entry.at);
    return "";
  }

  std::string book_call(Replay& wallet, const Entry& entry) {
    const Decision* decision = decision_for(wallet.id.first, entry.key);
    if (decision == nullptr || wallet.unbooked_calls.erase(decision->call) == 0) {
      return "no acknowledged call accounts for it; its key is " + entry.key;
    }
    const Call& call = *decision->call;
    const Receipt& receipt = call.receipt;
    const std::string context = workload::describe(call) + ": ";
    if (entry.at < decision->sent || entry.at > call.received) return context + "dated outside the call";
    if (entry.at >= call.request.expires_at) return context + "it had already expired";

    model::Circumstances circumstances = circumstances_of(wallet, call, decision->sent, call.received);
    circumstances.now = entry.at;
    const model::Outcome outcome = model::decide(wallet.model, call.request, circumstances);
    if (!agrees(outcome, receipt)) return context + describe(outcome);
    if (entry.kind != outcome.kind || entry.delta != outcome.delta || entry.order_id != outcome.order_id ||
        entry.counterparty != call.request.recipient) {
      return context + "the entry is not this call's";
    }
    const bool returns_order = outcome.order && call.request.verb != Verb::refund;
    if (receipt.id != (returns_order ? entry.order_id : entry.id)) return context + "wrong id";
    if (receipt.version < entry.version || receipt.version > version_after_late_expiries(wallet, entry)) {
      return context + "wrong version";
    }

    model::apply(wallet.model, outcome);
    if (!outcome.transferred.empty()) {
      replay_of({call.request.recipient, wallet.id.second})
          .arriving[wallet.id.first]
          .push_back(outcome.transferred);
    }
    return "";
  }

  // Points that come back after their date expire in entries behind the call's own.
  static std::int64_t version_after_late_expiries(const Replay& wallet, const Entry& entry) {
    const std::vector<Entry>& journal = wallet.books.journal;
    auto end = static_cast<std::size_t>(entry.version);
    while (end < journal.size() && journal[end].kind == "expiry" && journal[end].at == entry.at) ++end;
    return static_cast<std::int64_t>(end);
  }

  void finish(Replay& wallet) {
    const auto require = [&](bool holds, const std::string& problem) {
      if (!holds) audit_.problems.push_back(workload::describe(wallet.id) + ": " + problem);
      return holds;
    };
    if (!require(next_entry(wallet) == nullptr, "a transfer arrived that nobody sent")) return;
    for (const auto& sender : wallet.arriving) {
      require(sender.second.empty(), "a transfer from " + sender.first + " never arrived");
    }
    for (const Call* call : wallet.unbooked_calls)
      fault(audit_, *call, "acknowledged, but not in the journal");
    for (const auto& later : wallet.sightings) fault(audit_, *later.second.call, later.second.model_says);

    const std::optional<WalletRow>& row = wallet.books.row;
    require(row.has_value() == (wallet.existence.maybe_from != never),
            "purse.wallets is wrong on whether it exists");
    if (!row) return;

    model::Funds& funds = wallet.model.funds;
    model::pass_time(funds, audit_.books.read_at);
    require(funds.unbooked_points.empty() && funds.unbooked_holds.empty(),
            "maintain() left an expiry unbooked");
    const bool frozen = !wallet.freezes.empty() && wallet.freezes.back().maybe_until == never;
    require(row->balance == model::balance(funds) && row->available == model::available(funds) &&
                row->held == row->balance - row->available && row->version == wallet.version &&
                row->frozen == frozen,
            "purse.wallets differs from the model");

    model::Points credits = funds.free;
    credits.erase(never);
    require(credits == wallet.books.credits, "purse.credits differs from the model");

    require(wallet.books.orders.size() == wallet.model.orders.size(),
            "purse.orders has the wrong number of rows");
    for (const auto& [id, order] : wallet.model.orders) {
      const OrderRow& shown = wallet.books.orders[id];
      const std::int64_t refunded = order.state == "paid" ? order.amount - model::total(order.refundable) : 0;
      require(shown.amount == order.amount && shown.refunded == refunded &&
                  shown.order_ref == order.order_ref &&
                  shown.state == model::state_at(order, audit_.books.read_at),
              "purse.orders differs from the model on order " + std::to_string(id));
    }
  }

  Audit& audit_;
  Replays wallets_;
  std::map<std::int64_t, std::string> order_owners_;
  std::set<std::int64_t> entry_ids_;
};

}  // namespace

void audit_wallets(Audit& audit) { WalletAudit(audit).run(); }

}  // namespace workload
