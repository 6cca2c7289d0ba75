// Turns what the clients saw into the circumstances of one call.
#include "audit/replay.h"

#include <algorithm>

namespace workload {
namespace {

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

bool recipients_exist(Replays& wallets, const Call& call, Time sent) {
  const Request& request = call.request;
  std::vector<std::string> users;
  if (request.verb == Verb::transfer) users.push_back(request.recipient);
  if (request.verb == Verb::pay) {
    for (const Part& part : request.parts) users.push_back(part.payee);
  }
  const auto can_be = [&](bool there) {
    return [&, there](const std::string& user) {
      return possible(there, {replay_of(wallets, {user, request.wallet.second}).existence}, sent,
                      call.received);
    };
  };
  if (call.receipt.status == Status::unknown_recipient) {
    return std::none_of(users.begin(), users.end(), can_be(false));
  }
  return std::all_of(users.begin(), users.end(), can_be(true));
}

}  // namespace

Replay& replay_of(Replays& wallets, const WalletId& id) {
  static const std::vector<Entry> no_entries;
  const auto [wallet, is_new] = wallets.try_emplace(id);
  if (is_new) {
    wallet->second.id = id;
    wallet->second.journal = &no_entries;
  }
  return wallet->second;
}

const Entry* next_entry(const Replay& wallet) {
  const auto position = static_cast<std::size_t>(wallet.version);
  return position < wallet.journal->size() ? &(*wallet.journal)[position] : nullptr;
}

std::vector<Settings> possible_settings(const Replay& wallet, Time from, Time until, bool writes_next) {
  std::vector<Settings> settings;
  for (const SettingsChange& change : wallet.changes) {
    if (change.sent > until || change.earliest_version > wallet.version) break;
    const bool surely_made =
        change.acknowledged < from || change.latest_version < wallet.version + (writes_next ? 1 : 0);
    if (surely_made) settings.clear();
    settings.push_back(change.settings);
  }
  return settings;
}

model::Circumstances circumstances_of(Replays& wallets, const Replay& wallet, const Call& call, Time sent) {
  const Request& request = call.request;
  const Receipt& receipt = call.receipt;
  model::Circumstances circumstances;
  circumstances.new_id = receipt.id.value_or(0);

  const bool frozen = receipt.frozen || receipt.status == Status::wallet_frozen;
  circumstances.frozen = possible(frozen, wallet.freezes, sent, call.received) == frozen;
  circumstances.recipients_exist = recipients_exist(wallets, call, sent);
  // This is checked in the payees' own replays.
  circumstances.payees_can_return = !blames_a_payee(call);
  // A call that succeeds compares the version first, and may then book what is due.
  circumstances.version = wallet.version;
  if (receipt.status == Status::ok && request.expected_version) {
    circumstances.version =
        std::clamp(*request.expected_version, wallet.version_after_last_call, wallet.version);
  }
  return circumstances;
}

bool blames_a_payee(const Call& call) {
  return call.request.verb == Verb::refund_payment && call.receipt.status == Status::insufficient_funds;
}

Receipt receipt_of(const model::Wallet& wallet, const model::Outcome& outcome,
                   const model::Circumstances& circumstances, std::int64_t version) {
  Receipt receipt;
  receipt.status = outcome.status;
  receipt.id = outcome.order_id;
  receipt.amount = outcome.amount;
  receipt.balance = model::balance(wallet.funds);
  receipt.available = model::available(wallet.funds, circumstances.settings.overdraft);
  receipt.version = version;
  return receipt;
}

bool agrees(const Receipt& expected, const Call& call) {
  const Receipt& receipt = call.receipt;
  // Its figures are from another statement, and so from another moment.
  if (call.request.verb == Verb::limit) return expected.amount == receipt.amount;
  return expected.status == receipt.status && (!expected.amount || expected.amount == receipt.amount) &&
         (!expected.id || expected.id == receipt.id) && expected.balance == receipt.balance &&
         expected.available == receipt.available && expected.version == receipt.version;
}

}  // namespace workload
