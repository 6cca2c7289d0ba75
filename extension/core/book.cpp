#include "core/book.h"

#include "core/due.h"
#include "core/invariant.h"
#include "core/limits.h"
#include "core/points.h"

namespace purse::core {
namespace {

// A wallet that is behind gets further with each call, so there is no reason to stay away.
constexpr std::int32_t kRetryWhenBehindMs = 10;

auto retry_terms(const AllowanceTerms& terms) {
  const Schedule& schedule = terms.schedule;
  return std::tie(terms.name, schedule.every.months, schedule.every.days, schedule.time_zone, terms.rollover);
}

bool same_request(const Request& a, const SpentKey& spent) {
  const Request& b = spent.request;
  return a.verb == b.verb && a.wallet.user_id == b.wallet.user_id &&
         (!takes_asset(a.verb) || a.wallet.asset == b.wallet.asset) &&
         (about(a.verb).finds != Finds::by_order || a.order_id == b.order_id) &&
         (!spent.knows_credit_id || a.credit_id == b.credit_id) && a.amount == b.amount &&
         a.body_hash == b.body_hash && a.order_ref == b.order_ref && a.to_user_id == b.to_user_id &&
         a.category == b.category && a.priority == b.priority && a.claw_back == b.claw_back &&
         (a.allowance == nullptr ||
          (b.allowance != nullptr && retry_terms(*a.allowance) == retry_terms(*b.allowance))) &&
         std::equal(a.payees.begin(), a.payees.end(), b.payees.begin(), b.payees.end());
}

Receipt answer_again(const Request& request, const SpentKey& spent) {
  if (!same_request(request, spent)) return bare_receipt(request, Status::key_conflict);
  Receipt receipt = spent.receipt;
  receipt.replayed = true;
  return receipt;
}

// A hold lists the grants that it sets aside, but they stay the wallet's.
Total change_to_grants(const Entry& entry) {
  const Total share = entry.delta == 0 ? 0 : granted(entry.shares);
  ensure(share <= std::abs(entry.delta), "shares sum to the delta");
  return (entry.delta > 0 ? share : -share) - granted(entry.repaid);
}

Figures figures_of(const Wallet& wallet) { return {wallet.balance, wallet.available(), wallet.version}; }

}  // namespace

Receipt bare_receipt(const Request& request, Status status) {
  Receipt receipt;
  receipt.status = status;
  receipt.amount = request.amount;
  return receipt;
}

std::optional<Id> receipt_id(Verb verb, Status status, Id entry_id, std::optional<Id> order_id) {
  if (status == Status::duplicate_order) return order_id;
  if (status != Status::ok) return std::nullopt;
  return about(verb).receipt_id == IdOf::order ? order_id : entry_id;
}

Book::Book(Memory& memory, VerbSource& source, Time now, const SpentKeys& spent, std::size_t most_due)
    : memory_(&memory),
      source_(&source),
      now_(now),
      due_left_(most_due),
      spent_before_(&spent),
      spent_here_(memory),
      wallets_(memory),
      busy_(memory),
      entries_(memory) {}

void Book::add(const WalletRow& locked) {
  Wallet& wallet = wallets_.try_emplace(wallets_.end(), locked.key, *memory_, *source_, locked)->second;
  const bool caught_up = catch_up(wallet, now_, kDueForEachWallet + due_left_);
  const std::size_t beyond_own = std::max(wallet.unbooked.size(), kDueForEachWallet) - kDueForEachWallet;
  due_left_ -= std::min(beyond_own, due_left_);
  for (const auto& [id, hold] : wallet.orders) {
    if (hold.state == OrderState::expired) count_use_of_order(*this, wallet, hold, {0, -hold.amount});
  }
  if (caught_up) return;
  settle(wallet);
  add_busy(wallet.key, kRetryWhenBehindMs);
}

void Book::add_busy(const WalletKey& key, std::int32_t retry_after_ms) { busy_[key] = retry_after_ms; }

Wallet* Book::wallet(const WalletKey& key) {
  const auto found = wallets_.find(key);
  return found == wallets_.end() ? nullptr : &found->second;
}

std::optional<Receipt> Book::answer_from_key(const Request& request) const {
  if (const auto before = spent_before_->find(request.key()); before != spent_before_->end()) {
    return answer_again(request, before->second);
  }
  if (const auto here = spent_here_.find(request.key()); here != spent_here_.end()) {
    const Entry& entry = entries_[here->second];
    return answer_again(request, {*entry.request, entry.receipt});
  }
  return std::nullopt;
}

std::optional<Receipt> Book::answer_if_busy(const Request& request) const {
  auto found = busy_.find(request.wallet);
  request.for_each_other_wallet([&](const WalletKey& other) {
    if (found == busy_.end()) found = busy_.find(other);
  });
  if (found == busy_.end()) return std::nullopt;
  Receipt receipt = bare_receipt(request, Status::busy);
  receipt.retry_after_ms = found->second;
  return receipt;
}

void Book::settle(Wallet& wallet) {
  for (Entry& entry : wallet.unbooked) {
    entry.id = source_->next_id();
    entry.version = ++wallet.version;
    const Time turn = now_ + static_cast<Duration>(entries_.size());
    entry.position = wallet.last_position = std::max(turn, wallet.last_position + 1);
    entries_.push_back(std::move(entry));
    wallet.changed = true;
  }
  wallet.unbooked.clear();
}

Entry& Book::post(Wallet& wallet, Kind kind, Amount delta) {
  wallet.move(kind, delta, now_);
  settle(wallet);
  return entries_.back();
}

void Book::finish(Wallet& wallet, Entry& entry) {
  settle(wallet);  // what was revoked or expired as it came back
  repay(wallet, entry.repaid);
  if (Total{wallet.held} - wallet.balance > kLargestAmount) throw Refused(Refusal::balance_overflow);
}

Receipt Book::accept(const Request& request, Wallet& wallet, Entry& entry, Amount moved) {
  finish(wallet, entry);
  entry.details = request.details;
  Receipt receipt;
  receipt.id = receipt_id(request.verb, Status::ok, entry.id, entry.order_id);
  receipt.amount = moved;
  receipt.figures = figures_of(wallet);
  spend_key(request, entry, receipt);
  return receipt;
}

Receipt Book::decline(const Request& request, Status status) {
  Receipt receipt = bare_receipt(request, status);
  if (Wallet* known = wallet(request.wallet); known != nullptr && about(status).has_figures) {
    receipt.figures = figures_of(*known);
    if (status == Status::duplicate_order) {
      const Order* named = request.order_id ? known->order(*source_, *request.order_id) : nullptr;
      receipt.id = known->order_with(*source_, named != nullptr ? named->ref : request.order_ref);
    }
  }
  if (about(status).key == KeyIs::spent) {
    Entry& entry = entries_.emplace_back(*memory_);
    entry.id = source_->next_id();
    entry.created_at = now_;
    entry.wallet = request.wallet;
    entry.order_id = status == Status::duplicate_order ? receipt.id : request.order_id;
    if (status == Status::duplicate_order) entry.source_id = request.order_id;
    entry.counterparty = request.to_user_id;
    spend_key(request, entry, receipt);
  }
  return receipt;
}

void Book::close() {
  for (Entry& entry : entries_) {
    if (!entry.kind) continue;
    Wallet& wallet = wallets_.at(entry.wallet);
    if (!entry.shares.empty() || !entry.repaid.empty()) wallet.listed += change_to_grants(entry);
    if (entry.version == wallet.version) entry.leaves = &wallet;
  }
  for (auto& [key, wallet] : wallets_) {
    if (wallet.changed) wallet.close();
  }
}

void Book::spend_key(const Request& request, Entry& entry, const Receipt& receipt) {
  entry.request = &request;
  entry.receipt = receipt;
  std::size_t place = entries_.size() - 1;
  while (&entries_[place] != &entry) --place;
  spent_here_.emplace(request.key(), place);
}

}  // namespace purse::core
