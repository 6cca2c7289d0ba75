#include "pipeline/execute.h"

#include "core/verbs.h"
#include "pipeline/locks.h"
#include "stats/stats.h"
#include "storage/store.h"

extern "C" {
#include "commands/sequence.h"
}

namespace purse::pg {
namespace {

// One wallet that the call names.
struct Target {
  bool needed = false;  // by a request that no spent key answers
  Locker::IfMissing if_missing = Locker::IfMissing::leave;
  LockedWallet lock;
  Wallet* loaded = nullptr;  // if held
  Amount to_spend = 0;
  WalletUse use;
};

[[noreturn]] void raise_refusal(Refusal refusal, Verb verb) {
  if (refusal == Refusal::past_expiry) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("expires_at must be in the future"));
  }
  ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
          errmsg("%s would overflow the balance", verb == Verb::adjust_wallet ? "delta" : "amount"),
          errdetail("A wallet holds at most " INT64_FORMAT ".", PG_INT64_MAX));
  pg_unreachable();
}

// How far into the wallet's credits the request may reach.
Amount reach(const Request& request, const Wallet& wallet) {
  if (request.credit_id) return wallet.balance;
  if (request.verb == Verb::credit_wallet || names_order(request.verb)) return 0;
  const Amount amount = request.verb == Verb::adjust_wallet ? -*request.amount : *request.amount;
  return amount < 0 || amount > wallet.balance ? 0 : amount;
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
    tables_ = lock_tables(RowExclusiveLock);
    rows_ = &open_rows(tables_);
    for (Request& request : requests_) request.key_is_per_user = tables_.sharded;
  }

  // True if it finds a key that it had not found before.
  bool look_up_keys() {
    const std::size_t known = spent_.size();
    rows_->find_keys(requests_, spent_, barrier_);
    return spent_.size() > known;
  }

  void find_wallets() {
    own_.reserve(requests_.size());
    for (Request& request : requests_) {
      const bool needed = spent_.count(request.key()) == 0;
      if (names_order(request.verb)) find_order_wallet(request, needed);
      Target* target = request.wallet.asset.empty() ? nullptr : &targets_[request.wallet];
      own_.push_back(target);
      if (target == nullptr || !needed) continue;
      target->needed = true;
      if (request.verb == Verb::credit_wallet) target->if_missing = Locker::IfMissing::open;
      if (request.verb == Verb::transfer_funds) targets_[request.recipient()].needed = true;
    }
  }

  void add_wallet(const WalletKey& key) { targets_[key].needed = true; }

  void lock() {
    subscribed_ = rows_->anyone_subscribed();
    Locker locker(*rows_, batch_ == Batch::no ? Locker::Call::single : Locker::Call::batch);
    if (tables_.sharded && batch_ != Batch::no) {
      for (const auto& [key, target] : targets_) {
        if (target.needed) rows_->expect_wallet(key);
      }
    }
    for (auto& [key, target] : targets_) {
      CHECK_FOR_INTERRUPTS();
      if (target.needed) target.lock = locker.lock(key, target.if_missing);
    }
    now_ = GetCurrentTimestamp();
  }

  void load() {
    for (auto& [key, target] : targets_) {
      if (target.lock.state == LockedWallet::State::held)
        target.loaded = &make<Wallet>(memory_, target.lock.stored.row);
    }
    for (std::size_t i = 0; i < requests_.size(); ++i) {
      const Request& request = requests_[i];
      Target* target = own_[i];
      if (target == nullptr || target->loaded == nullptr || spent_.count(request.key()) > 0) continue;
      Wallet& wallet = *target->loaded;
      if (names_order(request.verb)) load_order(wallet, named_->order);
      if (!request.order_ref.empty()) load_ref(wallet, request.order_ref);
      target->to_spend += std::min(reach(request, wallet), wallet.balance - target->to_spend);
    }
    for (auto& [key, target] : targets_) {
      if (target.loaded == nullptr) continue;
      load_due_holds(*target.loaded, now_);
      load_credits(*target.loaded, target.to_spend, now_);
    }
  }

  // A key can be committed at any moment after it was looked up. The claim catches that for a request that
  // spends its key; for any other outcome we look once more. Either way, all is then decided again.
  void decide_and_claim() {
    bool looked_again = false;
    for (;;) {
      book_ = &new_book();
      const auto refusal = decide(*book_, requests_, batch_ == Batch::all_or_nothing, receipts_);
      if (requests_.empty()) settle_all();
      if ((refusal || leaves_a_key_free()) && !std::exchange(looked_again, true) && look_up_keys()) continue;
      if (refusal) raise_refusal(*refusal, requests_.front().verb);
      if (book_->entries().empty() || rows_->insert_entries(book_->entries())) return;
      if (!look_up_keys()) elog(ERROR, "a key is neither free nor spent");
    }
  }

  void write() {
    auto target = targets_.begin();
    for (const auto& [key, wallet] : book_->wallets()) {
      CHECK_FOR_INTERRUPTS();
      while (!(target->first == key)) ++target;
      if (wallet.changed) {
        rows_->write_wallet(target->second.lock.stored, wallet.row());
        store_beside(*target->second.loaded, wallet);
      } else if (target->second.lock.opened) {
        unopen_wallet(key);
      }
    }
    if (subscribed_) store_events(book_->entries(), now_, tables_.sharded);
    rows_->close();
    end_own_writes();
    if (book_->entries().empty())
      barrier_.pass();  // otherwise our own commit waits for all that came before it
  }

  void count() {
    for (std::size_t i = 0; i < requests_.size(); ++i) {
      const Request& request = requests_[i];
      count_call(batch_ == Batch::no ? request.verb : Verb::place_orders, receipts_[i].status,
                 receipts_[i].replayed);
      if (own_[i] != nullptr) note_use(*own_[i], receipts_[i]);
      if (request.verb != Verb::transfer_funds) continue;
      if (const auto to = targets_.find(request.recipient()); to != targets_.end())
        note_use(to->second, Receipt{});
    }
    for (auto& [key, target] : targets_) {
      if (target.use.calls == 0) continue;
      target.use.waited = target.lock.wait_time;
      const bool hot =
          track_wallet(key, target.needed ? target.lock.hash : wallet_hash(key), target.use, now_);
      if (hot || target.lock.waited) expect_waiters();
    }
  }

  const Vector<Receipt>& receipts() const { return receipts_; }
  bool is_busy(const WalletKey& key) const {
    return targets_.at(key).lock.state == LockedWallet::State::busy;
  }

 private:
  void find_order_wallet(Request& request, bool needed) {
    if (!needed) {
      request.wallet.asset = spent_.at(request.key()).request.wallet.asset;
      return;
    }
    named_ = find_order(request.wallet.user_id, *request.order_id, tables_.sharded);
    if (named_ != nullptr) request.wallet.asset = named_->asset;
  }

  Book& new_book() {
    auto& book = make<Book>(memory_, now_, spent_);
    for (const auto& [key, target] : targets_) {
      if (target.loaded != nullptr) book.add(*target.loaded);
      if (target.lock.state == LockedWallet::State::busy) book.add_busy(key, target.lock.retry_after_ms);
    }
    for (std::size_t n = book.ids_needed(requests_); n > 0; --n)
      book.add_id(nextval_internal(tables_.entry_id, false));
    return book;
  }

  void settle_all() {
    for (const auto& [key, target] : targets_) {
      if (target.loaded != nullptr) book_->settle(*book_->wallet(key));
    }
  }

  bool leaves_a_key_free() const {
    return std::any_of(receipts_.begin(), receipts_.end(),
                       [](const Receipt& r) { return r.status > Status::key_conflict; });
  }

  // Wallets that do not exist are left out, so that made-up ids cannot crowd the table.
  static void note_use(Target& target, const Receipt& receipt) {
    const bool busy = target.lock.state == LockedWallet::State::busy && !receipt.replayed;
    const bool stale = receipt.status == Status::stale_version;
    const bool contended = busy || stale || target.lock.waited;
    if (target.loaded == nullptr && !receipt.figures && !contended) return;
    target.use.calls += 1;
    target.use.contended += contended ? 1 : 0;
    target.use.busy += busy ? 1 : 0;
    target.use.stale += stale ? 1 : 0;
  }

  Memory& memory_;
  Vector<Request>& requests_;
  Batch batch_;
  Tables tables_;
  Rows* rows_ = nullptr;
  SpentKeys spent_;
  Barrier barrier_;
  Map<WalletKey, Target> targets_;      // in locking order
  Vector<Target*> own_;                 // each request's wallet; null for an unknown order
  const PlacedOrder* named_ = nullptr;  // only single calls name an order
  bool subscribed_ = false;
  Time now_ = 0;
  Book* book_ = nullptr;
  Vector<Receipt> receipts_;
};

void finish(Pipeline& pipeline) {
  pipeline.lock();
  pipeline.load();
  pipeline.decide_and_claim();
  pipeline.write();
  pipeline.count();
}

}  // namespace

const Vector<Receipt>& execute(Vector<Request>& requests, Batch batch) {
  auto& pipeline = make<Pipeline>(lend_memory(), requests, batch);
  pipeline.open();
  pipeline.look_up_keys();
  pipeline.find_wallets();
  finish(pipeline);
  return pipeline.receipts();
}

bool book_expiries(const WalletKey& key) {
  Memory& memory = lend_memory();
  auto& pipeline = make<Pipeline>(memory, make<Vector<Request>>(memory), Batch::no);
  pipeline.open();
  pipeline.add_wallet(key);
  finish(pipeline);
  return !pipeline.is_busy(key);
}

}  // namespace purse::pg
