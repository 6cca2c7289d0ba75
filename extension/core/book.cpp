#include "core/book.h"

#include <algorithm>

#include "core/expiry.h"

namespace purse::core {
namespace {

bool same_request(const Request& a, const Request& b) {
  const bool same_target = names_order(a.verb) ? a.order_id == b.order_id : a.wallet.asset == b.wallet.asset;
  return a.verb == b.verb && a.wallet.user_id == b.wallet.user_id && same_target && a.amount == b.amount &&
         a.body_hash == b.body_hash && a.order_ref == b.order_ref && a.to_user_id == b.to_user_id;
}

Receipt answer_again(const Request& request, const Request& first, Receipt receipt) {
  if (!same_request(request, first)) return bare_receipt(request, Status::key_conflict);
  receipt.replayed = true;
  return receipt;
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
  return verb == Verb::capture_order || verb == Verb::void_order ? order_id : entry_id;
}

Book::Book(Memory& memory, Time now, const SpentKeys& spent)
    : memory_(&memory),
      now_(now),
      spent_before_(&spent),
      spent_here_(memory),
      wallets_(memory),
      busy_(memory),
      entries_(memory),
      ids_(memory) {}

void Book::add(const Wallet& loaded) {
  expire_due(wallets_.emplace_hint(wallets_.end(), loaded.key, loaded)->second, now_);
}

void Book::add_busy(const WalletKey& key, std::int32_t retry_after_ms) { busy_[key] = retry_after_ms; }

std::size_t Book::ids_needed(const Vector<Request>& requests) const {
  std::size_t needed = 0;
  for (const Request& request : requests) {
    if (spent_before_->count(request.key()) == 0) needed += request.verb == Verb::transfer_funds ? 2 : 1;
  }
  for (const auto& [key, wallet] : wallets_) {
    needed += wallet.unbooked.size();
    for (const auto& [id, order] : wallet.orders) {
      for (const Portion& portion : order.drawn) needed += portion.credit.expires_at <= now_ ? 1 : 0;
    }
  }
  return needed;
}

Wallet* Book::wallet(const WalletKey& key) {
  const auto found = wallets_.find(key);
  return found == wallets_.end() ? nullptr : &found->second;
}

std::optional<Receipt> Book::answer_from_key(const Request& request) const {
  if (const auto before = spent_before_->find(request.key()); before != spent_before_->end()) {
    return answer_again(request, before->second.request, before->second.receipt);
  }
  if (const auto here = spent_here_.find(request.key()); here != spent_here_.end()) {
    const Entry& entry = entries_[here->second];
    return answer_again(request, *entry.request, entry.receipt);
  }
  return std::nullopt;
}

std::optional<Receipt> Book::answer_if_busy(const Request& request) const {
  auto found = busy_.find(request.wallet);
  if (found == busy_.end()) found = busy_.find(request.recipient());
  if (found == busy_.end()) return std::nullopt;
  Receipt receipt = bare_receipt(request, Status::busy);
  receipt.retry_after_ms = found->second;
  return receipt;
}

void Book::settle(Wallet& wallet) {
  for (Entry& entry : wallet.unbooked) {
    entry.id = take_id();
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

Receipt Book::accept(const Request& request, Wallet& wallet, Entry& entry, Amount moved) {
  settle(wallet);  // points that came back after their date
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
  if (const Wallet* known = wallet(request.wallet); known != nullptr && status != Status::unknown_order) {
    receipt.figures = figures_of(*known);
    if (status == Status::duplicate_order) receipt.id = known->order_with(request.order_ref);
  }
  if (spends_key(status)) {
    Entry& entry = entries_.emplace_back(*memory_);
    entry.id = take_id();
    entry.created_at = now_;
    entry.wallet = request.wallet;
    entry.order_id = status == Status::duplicate_order ? receipt.id : request.order_id;
    entry.counterparty = request.to_user_id;
    spend_key(request, entry, receipt);
  }
  return receipt;
}

void Book::spend_key(const Request& request, Entry& entry, const Receipt& receipt) {
  entry.request = &request;
  entry.receipt = receipt;
  std::size_t place = entries_.size() - 1;
  while (&entries_[place] != &entry) --place;
  spent_here_.emplace(request.key(), place);
}

}  // namespace purse::core
