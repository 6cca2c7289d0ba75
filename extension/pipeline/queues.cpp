#include "pipeline/queues.h"

#include "group/seats.h"

namespace purse::pg {

LOCKTAG queue_tag(uint64 wallet_hash) {
  constexpr uint16 kQueueSpace = 0x7075;
  return advisory_tag(kQueueSpace, wallet_hash);
}

bool try_queue(uint64 wallet_hash) {
  const LOCKTAG queue = queue_tag(wallet_hash);
  return (!has_dismissed(wallet_hash) || holds_lock(queue)) && try_lock(queue);
}

void await_queue(uint64 wallet_hash, Time arrival) {
  take_lock(queue_tag(wallet_hash));
  let_dismissed_pass(wallet_hash, arrival);
}

int count_waiters(uint64 wallet_hash) {
  return std::max(length_of(queue_tag(wallet_hash)) - 1, 0) + count_members(wallet_hash);
}

bool Queues::keep(uint64 wallet_hash) {
  const auto* end = kept_.cbegin() + count_;
  if (std::find(kept_.cbegin(), end, wallet_hash) != end) return true;
  if (count_ == kept_.size()) return false;
  kept_.at(count_++) = wallet_hash;
  return true;
}

bool Queues::anyone_waits() const {
  for (std::size_t i = 0; i < count_; ++i) {
    if (length_of(queue_tag(kept_.at(i))) > 1) return true;
  }
  LOCKTAG rows;  // a wait for a row is a wait for its transaction
  SET_LOCKTAG_TRANSACTION(rows, GetTopTransactionIdIfAny());
  return length_of(rows) > 1;
}

}  // namespace purse::pg
