#include "core/limits.h"

namespace purse::core {
namespace {

void move_window(Book& book, Limit& limit) {
  if (book.now() < limit.window_end) return;
  const std::int64_t window = book.source().period_at(limit.schedule, book.now());
  limit.window_start = book.source().period_start(limit.schedule, window);
  limit.window_end = book.source().period_start(limit.schedule, window + 1);
  limit.spent = 0;
}

// Each in the window of now.
Vector<Limit*> matching(Book& book, Wallet& wallet, const void* details) {
  Vector<Limit*> found(*wallet.memory);
  if (wallet.limit_count == 0) return found;
  Vector<Tag> tags(1, Tag{}, *wallet.memory);
  if (details != nullptr) book.source().read_tags(details, tags);
  for (const Tag& tag : tags) {
    const auto [known, is_new] = wallet.limits.try_emplace(tag, *wallet.memory);
    if (is_new) book.source().load_limits(wallet.key, tag, known->second);
    for (Limit& limit : known->second) {
      move_window(book, limit);
      found.push_back(&limit);
    }
  }
  return found;
}

// Bills can add up to more than an amount holds, and are never declined.
void count(Limit& limit, Use use) {
  if (use.spent == 0 && use.held == 0) return;
  limit.spent = at_most(kLargestAmount, Total{limit.spent} + use.spent);
  limit.held = at_most(kLargestAmount, Total{limit.held} + use.held);
  limit.changed = true;
}

}  // namespace

bool is_over_limit(Book& book, Wallet& wallet, const void* details, Amount amount) {
  if (amount <= 0) return false;
  const Vector<Limit*> limits = matching(book, wallet, details);
  return std::any_of(limits.begin(), limits.end(), [&](const Limit* limit) {
    return Total{limit->spent} + limit->held + amount > limit->amount;
  });
}

void count_use(Book& book, Wallet& wallet, const void* details, Use use) {
  for (Limit* limit : matching(book, wallet, details)) count(*limit, use);
}

void count_use_of_order(Book& book, Wallet& wallet, const Order& order, Use use) {
  if (wallet.limit_count == 0) return;
  count_use(book, wallet, book.source().placement_of(wallet.key, order.id).details, use);
}

void count_refund(Book& book, Wallet& wallet, const Order& order, Amount amount) {
  if (wallet.limit_count == 0) return;
  const Placement placed = book.source().placement_of(wallet.key, order.id);
  const bool was_held = order.expires_at.has_value();
  const Time paid_at = was_held ? order.paid_at.value_or(kLongAgo) : placed.created_at;
  for (Limit* limit : matching(book, wallet, placed.details)) {
    if (paid_at >= limit->window_start) count(*limit, {-amount, 0});
  }
}

}  // namespace purse::core
