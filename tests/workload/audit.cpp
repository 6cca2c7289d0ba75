// The parts of the audit that need no model of a wallet: shapes, batches, keys and events.
#include "audit.h"

#include <algorithm>
#include <set>
#include <tuple>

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
  if (call.request.amount && receipt.amount != call.request.amount) {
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

bool same_receipt(const Receipt& a, const Receipt& b) {
  return std::tie(a.status, a.id, a.amount, a.balance, a.available, a.version) ==
         std::tie(b.status, b.id, b.amount, b.balance, b.available, b.version);
}

std::string key_of(const Audit& audit, const Call& call) {
  return scoped_key(audit, call.request.wallet.first, call.request.key);
}

// Either the call says that it spent its key, or an attempt of it whose answer was lost may have.
void note_decision(Audit& audit, const Call& call) {
  if (call.undone || !spends_key(call.receipt.status)) return;
  if (call.receipt.replayed && !call.doubted) return;
  Decision& decision = audit.decisions[key_of(audit, call)];
  if (decision.call != nullptr && !decision.call->receipt.replayed) {
    if (!call.receipt.replayed) fault(audit, call, "its key was also spent by " + describe(*decision.call));
    return;
  }
  decision.call = &call;
  decision.sent = call.receipt.replayed ? std::min(decision.sent, call.sent) : call.sent;
  decision.acknowledged = std::min(decision.acknowledged, call.acknowledged);
}

void check_key(Audit& audit, const Call& call) {
  const Receipt& receipt = call.receipt;
  const auto found = audit.decisions.find(key_of(audit, call));
  if (found == audit.decisions.end()) {
    if (receipt.replayed || receipt.status == Status::key_conflict) {
      fault(audit, call, "no committed call spent this key");
    }
    return;
  }
  const Call& first = *found->second.call;
  const bool same = same_request(call.request, first.request);
  if (receipt.replayed) {
    if (!same || !same_receipt(receipt, first.receipt))
      fault(audit, call, "not a replay of " + describe(first));
  } else if (receipt.status == Status::key_conflict) {
    if (same) fault(audit, call, "should have replayed " + describe(first));
  } else if (found->second.acknowledged < call.sees_since) {
    if (same || receipt.status != Status::batch_aborted) {
      fault(audit, call, "its key had been spent by " + describe(first));
    }
  }
}

void check_requests_view(Audit& audit) {
  std::set<std::string> listed;
  for (const RequestRow& row : audit.books.requests) {
    const std::string key = scoped_key(audit, row.user, row.key);
    const auto found = audit.decisions.find(key);
    if (!listed.insert(key).second || found == audit.decisions.end()) {
      audit.problems.push_back("purse.requests has a row too many for key " + key);
      continue;
    }
    const Call& call = *found->second.call;
    if (row.user != call.request.wallet.first || row.verb != name_of(call.request.verb) ||
        row.status != call.receipt.status || row.id != call.receipt.id) {
      fault(audit, call,
            "purse.requests has " + row.verb + " by " + row.user + ", " + name_of(row.status) + ", id " +
                describe(row.id));
    }
  }
  for (const auto& [key, decision] : audit.decisions) {
    if (listed.count(key) == 0) fault(audit, *decision.call, "acknowledged, but not in purse.requests");
  }
}

}  // namespace

std::string scoped_key(const Audit& audit, const std::string& user, const std::string& key) {
  return audit.options.keys_per_user ? user + " " + key : key;
}

void fault(Audit& audit, const Call& call, const std::string& why) {
  const auto outage = audit.history.outages.lower_bound(call.sent);
  if (call.undone && outage != audit.history.outages.end() && *outage < call.acknowledged + 5 * second) {
    ++audit.excused;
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

void audit_keys(Audit& audit) {
  for (const Answer& answer : audit.history.answers) {
    for (const Call& call : answer) {
      if (!is_read(call.request.verb)) note_decision(audit, call);
    }
  }
  for (const Answer& answer : audit.history.answers) {
    for (const Call& call : answer) {
      if (!is_read(call.request.verb)) check_key(audit, call);
    }
  }
  check_requests_view(audit);
}

void audit_events(Audit& audit) {
  std::map<WalletId, std::int64_t> offered;
  for (const Event& event : audit.history.events) {
    const std::string name = "event " + std::to_string(event.id) + " of " + describe(event.wallet);
    const auto wallet = audit.books.wallets.find(event.wallet);
    const auto position = static_cast<std::size_t>(event.version - 1);
    if (wallet == audit.books.wallets.end() || position >= wallet->second.journal.size() ||
        wallet->second.journal[position].id != event.id) {
      audit.problems.push_back(name + " was offered, but is not in the journal");
    }
    std::int64_t& latest = offered[event.wallet];
    if (event.version > latest + 1) audit.problems.push_back(name + " was offered out of order");
    latest = std::max(latest, event.version);
  }
  for (const auto& [wallet, books] : audit.books.wallets) {
    if (offered[wallet] < static_cast<std::int64_t>(books.journal.size())) {
      audit.problems.push_back("the last entries of " + describe(wallet) + " were never offered");
    }
  }
}

}  // namespace workload
