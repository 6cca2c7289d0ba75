// Setting an allowance's terms. core/allowances.h has what it then grants.
#include "core/allowances.h"
#include "core/rules.h"

namespace purse::core {
namespace {

Total granted_in_period(Book& book, const Wallet& wallet, const Allowance& allowance) {
  Total sum = book.source().granted_since(wallet.key, allowance.terms.name, allowance.period_start);
  for (const auto& [id, grant] : wallet.grants) {
    if (!grant.has_row && grant.allowance == allowance.terms.name &&
        grant.starts_at >= allowance.period_start) {
      sum += grant.amount;
    }
  }
  return sum;
}

std::size_t count_live(const Wallet& wallet) {
  return std::count_if(wallet.allowances.begin(), wallet.allowances.end(),
                       [](const auto& named) { return named.second.renews_at != kNever; });
}

}  // namespace

Receipt set_allowance(Book& book, const Request& request, Wallet& wallet) {
  load_allowances(wallet);
  Allowance& allowance = wallet.allowances[request.allowance->name];
  const Time usual_anchor =
      allowance.running_until > book.now() ? allowance.terms.schedule.anchor : book.now();
  allowance.terms = *request.allowance;
  Schedule& schedule = allowance.terms.schedule;
  if (schedule.anchor == kLongAgo) schedule.anchor = usual_anchor;
  allowance.amount = *request.amount;
  allowance.category = request.category;
  allowance.priority = *request.priority;

  const std::int64_t period = book.source().period_at(schedule, book.now());
  Amount top_up = 0;
  if (allowance.amount > 0 && period >= 0 && book.now() < allowance.terms.ends_at) {
    enter_period(wallet, allowance, period);
    top_up = at_most(allowance.amount, allowance.amount - granted_in_period(book, wallet, allowance));
    top_up = at_most(top_up, wallet.room());
  } else {
    await_period(wallet, allowance, std::max<std::int64_t>(period + 1, 0));
  }
  if (count_live(wallet) > kMostAllowances) throw Refused(Refusal::too_many_allowances);

  Entry& entry = book.post(wallet, top_up > 0 ? Kind::credit : Kind::allowance, top_up);
  allowance.credit_id = entry.id;
  if (top_up > 0) grant_period(wallet, allowance, entry);
  return book.accept(request, wallet, entry, top_up);
}

}  // namespace purse::core
