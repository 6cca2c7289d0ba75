// The parts of the audit that need no model of a wallet: shapes, batches and events.
#include "audit/audit.h"

#include <algorithm>

namespace workload {
namespace {

void check_shape(Audit& audit, const Call& call) {
  const Receipt& receipt = call.receipt;
  const bool shown = shows_wallet(receipt.status);
  if (receipt.balance.has_value() != shown || receipt.available.has_value() != shown ||
      receipt.version.has_value() != shown) {
    fault(audit, call, "the wallet's figures do not suit the status");
  }
  if (is_read(call.request.verb)) return;
  if (receipt.status != Status::duplicate_order && receipt.id.has_value() != (receipt.status == Status::ok)) {
    fault(audit, call, "the id does not suit the status");
  }
  const Verb verb = call.request.verb;
  const bool may_be_less = (verb == Verb::revoke || verb == Verb::allowance) && receipt.status == Status::ok;
  if (call.request.amount && !may_be_less && receipt.amount != call.request.amount) {
    fault(audit, call, "the amount is not the one asked for");
  }
  if (receipt.status == Status::busy && !receipt.retry_after_ms) {
    fault(audit, call, "busy lacks retry_after_ms");
  }
  if (receipt.status == Status::batch_aborted && !call.all_or_nothing) {
    fault(audit, call, "batch_aborted outside an all-or-nothing batch");
  }
}

void check_batch_order(Audit& audit, const Answer& answer) {
  std::map<WalletId, std::int64_t> versions;
  for (const Call& call : answer) {
    if (call.receipt.replayed || !call.receipt.version) continue;
    std::int64_t& version = versions[call.request.wallet];
    if (*call.receipt.version < version + (call.receipt.status == Status::ok ? 1 : 0)) {
      fault(audit, call, "decided before an earlier member of its batch");
    }
    version = *call.receipt.version;
  }
}

void check_all_or_nothing(Audit& audit, const Answer& answer) {
  const auto failure = std::find_if(answer.begin(), answer.end(), [](const Call& call) {
    return call.receipt.status != Status::ok && call.receipt.status != Status::batch_aborted;
  });
  for (auto call = answer.begin(); call != answer.end(); ++call) {
    if (call == failure || call->receipt.replayed) continue;
    if (call->receipt.status != (failure == answer.end() ? Status::ok : Status::batch_aborted)) {
      fault(audit, *call, "its batch did neither all nor nothing");
    }
  }
}

}  // namespace

std::string scoped_key(const Audit& audit, const std::string& user, const std::string& key) {
  return audit.options.keys_per_user ? user + " " + key : key;
}

const Decision* decision_for(const Audit& audit, const std::string& user, const std::string& key) {
  const auto found = audit.decisions.find(scoped_key(audit, user, key));
  return found == audit.decisions.end() ? nullptr : &found->second;
}

void fault(Audit& audit, const WalletId& wallet, const std::string& why) {
  audit.problems.push_back(describe(wallet) + ": " + why);
}

void fault(Audit& audit, const Call& call, const std::string& why) {
  const auto outage = audit.history.outages.lower_bound(call.sent);
  if (call.undone && outage != audit.history.outages.end() && *outage < call.acknowledged + 5 * second) {
    ++audit.counts["rolled back and overtaken by an outage"];
    return;
  }
  audit.problems.push_back(describe(call) + ": " + why);
}

void audit_statements(Audit& audit) {
  for (const Answer& answer : audit.history.answers) {
    for (const Call& call : answer) check_shape(audit, call);
    if (answer.size() > 1) check_batch_order(audit, answer);
    if (answer.front().all_or_nothing) check_all_or_nothing(audit, answer);
  }
}

void audit_events(Audit& audit) {
  std::map<WalletId, std::int64_t> offered;
  for (const Event& event : audit.history.events) {
    const std::string name = "event " + std::to_string(event.id) + " of " + describe(event.wallet);
    const auto wallet = audit.journals.find(event.wallet);
    const auto position = static_cast<std::size_t>(event.version - 1);
    if (wallet == audit.journals.end() || position >= wallet->second.size() ||
        wallet->second[position].id != event.id) {
      audit.problems.push_back(name + " was offered, but is not in the journal");
    }
    std::int64_t& latest = offered[event.wallet];
    if (event.version > latest + 1) audit.problems.push_back(name + " was offered out of order");
    latest = std::max(latest, event.version);
  }
  for (const auto& [wallet, journal] : audit.journals) {
    if (offered[wallet] < static_cast<std::int64_t>(journal.size())) {
      audit.problems.push_back("the last entries of " + describe(wallet) + " were never offered");
    }
  }
}

}  // namespace workload
