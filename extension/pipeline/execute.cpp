#include "pipeline/execute.h"

#include "core/verbs.h"
#include "internals/durability.h"
#include "internals/wait.h"
#include "pipeline/backlog.h"
#include "pipeline/grouping.h"
#include "pipeline/guarded_source.h"
#include "pipeline/locks.h"
#include "pipeline/open_store.h"
#include "stats/contention.h"
#include "stats/stats.h"

namespace purse::pg {
namespace {

// One wallet that the call names.
struct Target {
  bool needed = false;  // by a request that no spent key answers
  LockedWallet lock;
  WalletUse use;

  bool is_held() const { return lock.state == LockedWallet::State::held; }
};

const char* amount_argument(const Request& request) {
  return request.verb == Verb::adjust_wallet ? "delta" : request.payees.empty() ? "amount" : "amounts";
}

class Pipeline {
 public:
  Pipeline(Memory& memory, Vector<Request>& requests, Batch batch)
      : memory_(memory),
        requests_(requests),
        batch_(batch),
        spent_(memory),
        targets_(memory),
        own_(memory),
        receipts_(memory) {}

  void open() {
    begin_own_writes();
    store_ = &open_store(Access::write, requests_.empty() ? "" : requests_.front().wallet.user_id);
    for (Request& request : requests_) request.key_is_per_user = store_->keys_are_per_user();
  }

  // True if it finds a key that it had not found before.
  bool look_up_keys() {
    const std::size_t known = spent_.size();
    store_->find_keys(requests_, spent_, barrier_);
    store_->find_pruned_keys(requests_, spent_);
    return spent_.size() > known;
  }

  void find_wallets() {
    own_.reserve(requests_.size());
    for (Request& request : requests_) {
      const bool needed = spent_.count(request.key()) == 0;
      if (request.wallet.asset.empty()) {
        request.wallet.asset = needed ? find_asset(request) : spent_.at(request.key()).request.wallet.asset;
      }
      Target* target = request.wallet.asset.empty() ? nullptr : &target_of(request.wallet);
      own_.push_back(target);
      if (target == nullptr || !needed) continue;
      target->needed = true;
      if (about(request.verb).finds == Finds::by_asset_or_opens) target->lock.if_missing = IfMissing::open;
      request.for_each_other_wallet([&](const WalletKey& other) { target_of(other).needed = true; });
    }
  }

  void add_wallet(const WalletKey& key) { target_of(key).needed = true; }

  // For a single call. If true, only count() is left to do.
  bool join_group(FunctionCallInfo fcinfo, PlaceAll place_all) {
    if (own_.front() == nullptr || !own_.front()->needed) return false;
    const auto receipt = place_in_group(fcinfo, requests_.front(), own_.front()->lock, place_all);
    if (!receipt) return false;
    receipts_.push_back(*receipt);
    store_->close();
    end_own_writes();
    return true;
  }

  void lock() {
    auto& wallets = make<Vector<LockedWallet*>>(memory_);
    for (auto& [key, target] : targets_) {
      if (target.needed) wallets.push_back(&target.lock);
    }
    subscribed_ = lock_wallets(*store_, wallets, batch_ == Batch::no ? Call::single : Call::batch);
    now_ = store_->now();
    // Only there can a key be spent, grow old and be pruned during one wait, which the claim would not catch.
    if (store_->is_sandbox()) look_up_keys();
    book_ = &new_book();
  }

  // False if the book has all that is due, or a wallet could not be locked. Otherwise this pipeline is done
  // with, and the wallets stay locked for another.
  bool book_backlogs() {
    auto& behind = make<Vector<WalletKey>>(memory_);
    Duration waited = 0;
    for (const auto& [key, target] : targets_) {
      if (booked(key) == Booked::busy) return false;
      if (booked(key) == Booked::some) behind.push_back(key);
      waited = std::max(waited, target.lock.wait_time);
    }
    if (behind.empty()) return false;
    // Booking alone never makes a call stale.
    if (auto& expected = requests_.front().expected_version; expected && own_.front()->is_held()) {
      if (*expected != own_.front()->lock.stored.row.version) return false;
      expected.reset();
    }
    store_->close();
    end_own_writes();
    const TimestampTz deadline = booking_deadline(waited);
    for (const WalletKey& key : behind) book_backlog(key, deadline);
    return true;
  }

  // A key can be committed at any moment after it was looked up. The claim catches that for a request that
  // spends its key; for any other outcome we look once more. Either way, all is then decided again.
  void decide_and_claim() {
    bool looked_again = false;
    for (;; book_ = &new_book()) {
      if (requests_.empty()) settle_all();
      const auto refusal = decide(*book_, requests_, batch_ == Batch::all_or_nothing, receipts_);
      if ((refusal || leaves_a_key_free()) && !std::exchange(looked_again, true) && look_up_keys()) continue;
      if (refusal) raise_refusal(*refusal, amount_argument(requests_.front()));
      if (book_->entries().empty() || store_->insert_entries(book_->entries())) return;
      if (!look_up_keys()) elog(ERROR, "a key is neither free nor spent");
    }
  }

  void write() {
    auto target = targets_.begin();
    for (const auto& [key, wallet] : book_->wallets()) {
      CHECK_FOR_INTERRUPTS();
      while (!(target->first == key)) ++target;
      if (wallet.changed) {
        store_->write_wallet(target->second.lock.stored, wallet);
      } else if (target->second.lock.opened) {
        store_->unopen_wallet(key);
      }
    }
    if (subscribed_) store_->insert_events(book_->entries(), now_);
    store_->close();
    end_own_writes();
    // With a wallet held, our own commit waits for all that came before it. But a replay holds one only
    // because it raced the first call, and its caller, having nothing to commit, may well roll back.
    const bool may_not_commit = !held_a_wallet_ && book_->entries().empty() && IsTransactionBlock();
    if (!holds_wallet() || may_not_commit) barrier_.pass();
  }

  void count() {
    for (std::size_t i = 0; i < requests_.size(); ++i) {
      const Request& request = requests_[i];
      count_call(batch_ == Batch::no ? request.verb : Verb::place_orders, receipts_[i].status,
                 receipts_[i].replayed);
      if (own_[i] != nullptr) note_use(request.wallet, *own_[i], receipts_[i]);
      request.for_each_other_wallet([&](const WalletKey& key) {
        if (const auto other = targets_.find(key); other != targets_.end())
          note_use(key, other->second, Receipt{});
      });
    }
    for (auto& [key, target] : targets_) {
      if (target.use.calls == 0) continue;
      if (booked(key) == Booked::some) log_backlog(key);
      target.use.waited = target.lock.wait_time;
      const bool hot = track_wallet(key, target.lock.hash, target.use, GetCurrentTimestamp());
      if (hot || target.lock.waited) expect_waiters();
    }
  }

  bool found_wallet() const { return own_.front()->is_held() && !own_.front()->lock.opened; }
  const Vector<Receipt>& receipts() const { return receipts_; }
  Booked booked(const WalletKey& key) const {
    return !is_busy(key) ? Booked::all : targets_.at(key).is_held() ? Booked::some : Booked::busy;
  }

 private:
  // A call that was placed in a group has no book of its own.
  bool is_busy(const WalletKey& key) const { return book_ != nullptr && book_->is_busy(key); }

  Target& target_of(const WalletKey& key) {
    const auto [place, is_new] = targets_.try_emplace(key);
    if (is_new) place->second.lock = {key, wallet_hash(key)};
    return place->second;
  }

  std::string_view find_asset(const Request& request) {
    const std::string_view user_id = request.wallet.user_id;
    if (about(request.verb).finds == Finds::by_order)
      return store_->asset_of_order(user_id, *request.order_id);
    return store_->asset_of_credit(user_id, *request.credit_id);
  }

  Book& new_book() {
    auto& book = make<Book>(memory_, make<GuardedSource>(*store_), now_, spent_, store_->most_due());
    for (const auto& [key, target] : targets_) {
      if (target.is_held()) book.add(target.lock.stored.row);
      if (target.lock.state == LockedWallet::State::busy) book.add_busy(key, target.lock.retry_after_ms);
    }
    return book;
  }

  void settle_all() {
    for (const auto& [key, target] : targets_) {
      if (target.is_held()) book_->settle(*book_->wallet(key));
    }
  }

  bool leaves_a_key_free() const {
    return std::any_of(receipts_.begin(), receipts_.end(),
                       [](const Receipt& r) { return about(r.status).key == KeyIs::left_free; });
  }

  // Wallets that do not exist are left out, so that made-up ids cannot crowd the table.
  void note_use(const WalletKey& key, Target& target, const Receipt& receipt) const {
    const bool busy = is_busy(key) && !receipt.replayed;
    const bool stale = receipt.status == Status::stale_version;
    const bool contended = busy || stale || target.lock.waited;
    if (!target.is_held() && !receipt.figures && !contended) return;
    target.use.calls += 1;
    target.use.contended += contended ? 1 : 0;
    target.use.busy += busy ? 1 : 0;
    target.use.stale += stale ? 1 : 0;
  }

  Memory& memory_;
  Vector<Request>& requests_;
  Batch batch_;
  bool held_a_wallet_ = holds_wallet();  // before this call
  Store* store_ = nullptr;
  SpentKeys spent_;
  Barrier barrier_;
  Map<WalletKey, Target> targets_;  // in locking order
  Vector<Target*> own_;             // each request's wallet; null for an unknown order or credit
  bool subscribed_ = false;
  Time now_ = 0;
  Book* book_ = nullptr;
  Vector<Receipt> receipts_;
};

Pipeline& begin(Vector<Request>& requests, Batch batch) {
  auto& pipeline = make<Pipeline>(lend_memory(), requests, batch);
  pipeline.open();
  return pipeline;
}

Pipeline& prepare(Vector<Request>& requests, Batch batch) {
  Pipeline& pipeline = begin(requests, batch);
  pipeline.look_up_keys();
  pipeline.find_wallets();
  return pipeline;
}

void place(Pipeline& pipeline) {
  pipeline.decide_and_claim();
  pipeline.write();
}

// Each call of a group has looked its own key up, and will count itself.
const Vector<Receipt>& place_group(Vector<Request>& requests) {
  Pipeline& pipeline = begin(requests, Batch::no);
  pipeline.find_wallets();
  pipeline.lock();
  if (!pipeline.found_wallet()) undo();  // for some members it may not exist yet
  pipeline.decide_and_claim();
  // Far behind, the wallet needs each call to book its share.
  if (pipeline.booked(requests.front().wallet) != Booked::all) undo();
  pipeline.write();
  return pipeline.receipts();
}

}  // namespace

const Vector<Receipt>& execute(FunctionCallInfo fcinfo, Vector<Request>& requests, Batch batch) {
  Pipeline* pipeline = &prepare(requests, batch);
  if (batch != Batch::no || !pipeline->join_group(fcinfo, place_group)) {
    pipeline->lock();
    if (pipeline->book_backlogs()) {
      pipeline = &prepare(requests, batch);
      pipeline->lock();
    }
    place(*pipeline);
  }
  pipeline->count();
  return pipeline->receipts();
}

Booked book_due(const WalletKey& wallet) {
  Pipeline& pipeline = begin(make<Vector<Request>>(lend_memory()), Batch::no);
  pipeline.add_wallet(wallet);
  pipeline.lock();
  place(pipeline);
  return pipeline.booked(wallet);
}

void raise_refusal(Refusal refusal, const char* amount_argument) {
  switch (refusal) {
    case Refusal::past_expiry:
      ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("expires_at must be in the future"));
    case Refusal::start_after_expiry:
      ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
              errmsg("starts_at must be finite, and before expires_at"));
    case Refusal::too_many_allowances:
      ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
              errmsg("a wallet can have at most %zu allowances that have not ended", kMostAllowances),
              errhint("End one by setting its amount to 0."));
    case Refusal::balance_overflow:
      ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
              errmsg("%s would overflow the balance", amount_argument),
              errdetail("A wallet's balance, pending points and overdraft are at most " INT64_FORMAT
                        " together, and so is its debt.",
                        PG_INT64_MAX));
  }
  pg_unreachable();
}

}  // namespace purse::pg
