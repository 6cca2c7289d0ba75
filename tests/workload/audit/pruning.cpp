// The contract's Pruning.
#include "audit/pruning.h"

#include <algorithm>

namespace workload {
namespace {

bool same_entry(const Entry& a, const Entry& b) {
  const auto compared = [](const Entry& e) {
    return std::tie(e.id, e.kind, e.delta, e.balance, e.order_id, e.counterparty, e.key, e.at, e.allocations);
  };
  return compared(a) == compared(b);
}

bool draws_on(const model::Lots& lots, std::size_t place) { return model::total_of(lots, place) > 0; }

bool owes(const model::Funds& funds, std::int64_t order_id) {
  return std::any_of(funds.debts.begin(), funds.debts.end(),
                     [&](const model::Debt& debt) { return debt.order_id == order_id && debt.owed > 0; });
}

bool had_no_grant(const Audit& audit, const model::Funds& funds, const Call& call, Time sent) {
  return std::all_of(funds.grants.begin(), funds.grants.end(), [&](const model::Grant& grant) {
    return grant.id != call.request.credit_id || grant.made_at > sent ||
           may_be_pruned(audit, grant.made_at, call.received);
  });
}

bool credit_is_gone(const Audit& audit, const Replay& wallet, std::int64_t id) {
  const WalletViews& shown = views_of(audit.books.views, wallet.id);
  return shown.grants.count(id) == 0 && audit.pruned_entries.count(id) > 0;
}

}  // namespace

bool may_be_pruned(const Audit& audit, Time dated, Time by) {
  const std::vector<Prune>& prunes = audit.history.prunes;
  const auto first = std::partition_point(prunes.begin(), prunes.end(),
                                          [&](const Prune& prune) { return prune.cut <= dated; });
  return first != prunes.end() && first->began <= by;
}

Journals whole_journals(Audit& audit, Journals kept) {
  if (!audit.options.sandbox) return kept;
  Journals whole;
  for (const auto& [wallet, exported] : audit.history.exported) {
    const std::vector<Entry>& journal = kept[wallet];
    auto next = journal.begin();
    for (const auto& [version, entry] : exported) {
      whole[wallet].push_back(entry);
      const std::string name = "the " + entry.kind + " of version " + std::to_string(version);
      if (next == journal.end() || next->version != version) {
        audit.pruned_entries.insert(entry.id);
        if (!may_be_pruned(audit, entry.at)) fault(audit, wallet, name + " is too young to be pruned");
        continue;
      }
      if (!same_entry(*next, entry)) {
        fault(audit, wallet,
              name + " has changed since it was exported. It had " + describe(entry.allocations) +
                  ", and has " + describe(next->allocations));
      }
      ++next;
    }
    if (next != journal.end())
      fault(audit, wallet, "version " + std::to_string(next->version) + " had no event");
  }
  return whole;
}

bool grant_may_be_pruned(const Audit& audit, const model::Wallet& wallet, const WalletViews& shown,
                         std::size_t place) {
  const model::Grant& grant = wallet.funds.grants.at(place);
  if (!may_be_pruned(audit, grant.made_at) || grant.free + grant.pending > 0) return false;
  const auto& debts = wallet.funds.debts;
  const auto& holds = wallet.funds.holds;
  return std::none_of(holds.begin(), holds.end(),
                      [&](const auto& hold) { return draws_on(hold.second.lots, place); }) &&
         std::none_of(debts.begin(), debts.end(),
                      [&](const model::Debt& debt) {
                        return draws_on(debt.cover, place) && debt.order_id &&
                               shown.orders.count(*debt.order_id) > 0;
                      }) &&
         std::none_of(wallet.orders.begin(), wallet.orders.end(), [&](const auto& order) {
           return draws_on(order.second.paid_with, place) && shown.orders.count(order.first) > 0;
         });
}

bool names_something_gone(Audit& audit, const Replay& wallet, const Call& call, Time sent) {
  const Request& request = call.request;
  if (model::unknown_in(wallet.model, request)) return false;
  if (request.order_id && call.receipt.status == Status::unknown_order) {
    ++audit.counts["calls on a pruned order"];
    return views_of(audit.books.views, wallet.id).orders.count(*request.order_id) == 0 &&
           may_be_pruned(audit, wallet.model.orders.at(*request.order_id).dated, call.received);
  }
  if (request.credit_id && call.receipt.status == Status::unknown_credit) {
    const model::Credit& credit = wallet.model.credits.at(*request.credit_id);
    if (credit.made_by == Verb::allowance) {
      return had_no_grant(audit, wallet.model.funds, call, sent) &&
             (request.verb != Verb::adjust || may_be_pruned(audit, credit.dated, call.received));
    }
    ++audit.counts["calls on a pruned credit"];
    return credit_is_gone(audit, wallet, *request.credit_id) &&
           may_be_pruned(audit, credit.dated, call.received);
  }
  return false;
}

void count_old_duplicate(Audit& audit, const Replay& wallet, const Call& call) {
  if (call.receipt.status != Status::duplicate_order) return;
  if (may_be_pruned(audit, wallet.model.orders.at(call.receipt.id.value()).dated, call.sent)) {
    ++audit.counts["duplicates of an order from before a cut"];
  }
}

void check_last_prune(Audit& audit, const Replay& wallet) {
  const WalletViews& shown = views_of(audit.books.views, wallet.id);
  for (const auto& [id, order] : wallet.model.orders) {
    if (may_be_pruned(audit, order.dated) && shown.orders.count(id) > 0 && !owes(wallet.model.funds, id)) {
      fault(audit, wallet.id, "the last prune left order " + std::to_string(id));
    }
  }
  std::int64_t balance = 0;
  for (const Entry& entry : *wallet.journal) {
    if (entry.at <= audit.history.prunes.back().cut) balance = entry.balance;
  }
  const Number reported = audit.books.balances_at_cut.at(wallet.id);
  if (reported != balance) {
    fault(audit, wallet.id,
          "balance_at the cut is " + describe(reported) + ", not " + std::to_string(balance));
  }
}

}  // namespace workload
