// Counts the verbs, statuses, entries and errors of a run.
#include "audit/summary.h"

#include <array>
#include <iostream>

#include "model/cases.h"

namespace workload {
namespace {

constexpr std::array<const char*, 18> entry_kinds = {
    "adjustment",  "allowance",    "capture",    "credit",      "expiry",         "hold",
    "hold_expiry", "hold_renewal", "order",      "payment",     "payment_refund", "pending",
    "redating",    "refund",       "revocation", "transfer_in", "transfer_out",   "void"};

std::string entries_of(const std::string& kind) { return "entries of kind " + kind; }
std::string successes_of(Verb verb) { return std::string("ok from ") + name_of(verb); }

void count_calls(Audit& audit) {
  for (const Answer& answer : audit.history.answers) {
    for (const Call& call : answer) {
      ++audit.counts[call.receipt.replayed ? "replayed" : name_of(call.receipt.status)];
      if (call.receipt.status == Status::ok && !call.receipt.replayed && !call.undone) {
        ++audit.counts[successes_of(call.request.verb)];
      }
      if (call.undone) ++audit.counts["rolled back"];
      if (call.doubted) ++audit.counts["retried after an unknown outcome"];
    }
  }
  for (const auto& keyed : audit.decisions) {
    if (keyed.second.call->receipt.replayed) ++audit.counts["found committed after an unknown outcome"];
  }
}

void count_entries(Audit& audit) {
  for (const auto& journal : audit.journals) {
    for (const Entry& entry : journal.second) {
      ++audit.counts[entries_of(entry.kind)];
      if (audit.pruned_entries.count(entry.id) > 0) ++audit.counts["pruned entries"];
    }
  }
}

void require_everything(Audit& audit) {
  std::vector<std::string> wanted(model::cases::all.begin(), model::cases::all.end());
  for (std::size_t i = 0; i < verb_count; ++i) wanted.push_back(successes_of(static_cast<Verb>(i)));
  for (std::size_t i = 0; i < status_count; ++i) wanted.emplace_back(name_of(static_cast<Status>(i)));
  for (const char* kind : entry_kinds) wanted.push_back(entries_of(kind));
  for (const std::string& what : wanted) {
    if (audit.counts.count(what) == 0) audit.problems.push_back("the run never met " + what);
  }
}

}  // namespace

void summarize(Audit& audit) {
  count_calls(audit);
  count_entries(audit);
  const History& history = audit.history;
  for (const auto& [sqlstate, count] : history.errors) audit.counts["errors " + sqlstate] = count;
  audit.counts["reconciliations"] = history.reconciliations;
  if (!history.prunes.empty()) audit.counts["prunes"] = static_cast<std::int64_t>(history.prunes.size());
  for (const auto& [what, count] : audit.counts) std::cout << "  " << what << ": " << count << "\n";
  if (audit.options.every_status) require_everything(audit);
}

}  // namespace workload
