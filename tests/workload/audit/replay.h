// One wallet in the course of its audit, and what the clients know of the things that its journal omits:
// when it was opened, when it was frozen, and what its overdraft and limits were.
#pragma once

#include <list>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "audit/audit.h"
#include "model/wallet.h"

namespace workload {

// A receipt that left no entry, and the versions of this wallet that it may have been decided at.
struct Sighting {
  const Call* call = nullptr;
  Time sent = 0;
  std::int64_t last_version = 0;
  Number owed;  // Set if this wallet is a payee's, which the call may have found short of this much.
  std::string model_says = "the wallet had no such version at the time";
};

// A leg whose sender's entry has been replayed, and whose own has not.
struct Arrival {
  const Decision* decision = nullptr;
  model::Leg leg;
};

struct Replay {
  WalletId id;
  const std::vector<Entry>* journal = nullptr;
  Spell existence;
  std::vector<Spell> freezes;
  std::vector<SettingsChange> changes = {{}};       // The first stands for the settings that it began with.
  std::multimap<std::int64_t, Sighting> sightings;  // By the first version to try.
  std::list<Sighting> open_sightings;
  std::set<const Call*> unbooked_calls;
  std::map<std::string, std::list<Arrival>> arriving;  // By sender.

  model::Wallet model;
  std::int64_t version = 0;
  std::int64_t version_after_last_call = 0;
  std::int64_t journal_balance = 0;
  Time clock = 0;
  bool derailed = false;  // After one wrong entry the rest would only add noise.
};

using Replays = std::map<WalletId, Replay>;

Replay& replay_of(Replays& wallets, const WalletId& id);
const Entry* next_entry(const Replay& wallet);

// The settings that a call can have found between these times, with the wallet as far as it has been
// replayed. `writes_next` says that the call wrote the next entry, and so came after any change at this
// version.
std::vector<Settings> possible_settings(const Replay& wallet, Time from, Time until, bool writes_next);

// The circumstances in which the call got its receipt, where the clients cannot rule them out. The time and
// the settings are left for the caller to fill in.
model::Circumstances circumstances_of(Replays& wallets, const Replay& wallet, const Call& call, Time sent);

// Whether it is a refund of a payment that was declined for want of a payee's funds.
bool blames_a_payee(const Call& call);

// What the model answered, as a receipt. `wallet` is as the call left it.
Receipt receipt_of(const model::Wallet& wallet, const model::Outcome& outcome,
                   const model::Circumstances& circumstances, std::int64_t version);

// Whether the server's receipt has the status and the figures of the model's.
bool agrees(const Receipt& expected, const Call& call);

}  // namespace workload
