// Finds the call that spent each key, and holds every other call with that key to it.
#include <algorithm>
#include <tuple>

#include "audit/audit.h"
#include "audit/pruning.h"

namespace workload {
namespace {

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
    if (!same) return;
    if (found->second.listed || !may_be_pruned(audit, found->second.sent, call.received)) {
      fault(audit, call, "should have replayed " + describe(first));
    }
    ++audit.counts["retries with a pruned key"];
  } else if (found->second.acknowledged < call.sees_since) {
    if ((same && found->second.listed) || receipt.status != Status::batch_aborted) {
      fault(audit, call, "its key had been spent by " + describe(first));
    }
  }
}

void check_requests_view(Audit& audit) {
  for (const RequestRow& row : audit.books.requests) {
    const std::string key = scoped_key(audit, row.user, row.key);
    const auto found = audit.decisions.find(key);
    if (found == audit.decisions.end() || found->second.listed) {
      audit.problems.push_back("purse.requests has a row too many for key " + key);
      continue;
    }
    found->second.listed = true;
    const Call& call = *found->second.call;
    if (row.user != call.request.wallet.first || row.verb != name_of(call.request.verb) ||
        row.status != call.receipt.status || row.id != call.receipt.id) {
      fault(audit, call,
            "purse.requests has " + row.verb + " by " + row.user + ", " + name_of(row.status) + ", id " +
                describe(row.id));
    }
  }
  for (const auto& [key, decision] : audit.decisions) {
    const Call& call = *decision.call;
    if (!decision.listed && !may_be_pruned(audit, decision.sent)) {
      fault(audit, call, "acknowledged, but not in purse.requests");
    }
    if (decision.listed && call.receipt.status != Status::ok && may_be_pruned(audit, call.received)) {
      fault(audit, call, "the last prune left this decline");
    }
  }
}

}  // namespace

void audit_keys(Audit& audit) {
  for (const Answer& answer : audit.history.answers) {
    for (const Call& call : answer) {
      if (!is_read(call.request.verb)) note_decision(audit, call);
    }
  }
  check_requests_view(audit);
  for (const Answer& answer : audit.history.answers) {
    for (const Call& call : answer) {
      if (!is_read(call.request.verb)) check_key(audit, call);
    }
  }
}

}  // namespace workload
