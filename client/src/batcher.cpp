// Each sender has a lane, and a user's orders always take the same one, so that senders do not wait for each
// other. They do not wait for anyone else either: an order whose wallet is busy moves to the retry lane,
// which has its own thread and its own bound. A batch that one order spoils is halved until that order stands
// alone.
//
// A batch gets a quarter of the policy's deadline, and an order with less than that left is not sent. So no
// future waits past its deadline behind a batch that hangs.
#include <algorithm>
#include <deque>
#include <map>
#include <purse/batcher.hpp>

#include "runtime.hpp"

namespace purse {
namespace {

using detail::Clock;
using detail::Deadline;
using detail::Setback;

constexpr std::size_t server_max_batch = 10'000;
constexpr std::size_t server_max_name = 255;
constexpr std::size_t max_batch_details = std::size_t{4} << 20;  // bytes
constexpr Duration retry_lock_wait{50};

// Bounds the wait for a key that another open transaction holds, which purse.lock_wait does not.
constexpr const char* cap_key_wait = " AND (SELECT set_config('lock_timeout', '100ms', true)) IS NOT NULL";

struct Pending {
  Order order;
  std::promise<Receipt> promise;
  detail::Progress progress;
  std::optional<Setback> setback{};  // the latest
};

using Batch = std::vector<Pending>;

void check_name(const char* name, const std::string& value) {
  detail::refuse_nul(name, value);
  if (value.empty() || value.size() > server_max_name) {
    throw InvalidArgument(std::string(name) + " must hold 1 to 255 bytes", "22023");
  }
}

// The server has the last word. Catching the common mistakes here spares other orders the halving.
void check(const Order& order) {
  check_name("user_id", order.user_id);
  check_name("idem_key", order.idem_key);
  check_name("body_hash", order.body_hash);
  check_name("asset", order.asset);
  if (order.order_ref) check_name("order_ref", *order.order_ref);
  if (order.details) detail::refuse_nul("details", *order.details);
  if (order.amount < 0) throw InvalidArgument("amount must be at least 0", "22023");
  if (order.expected_version) throw InvalidArgument("expected_version cannot be used in a batch");
}

// A bad value, one beyond the server's limits, a key held elsewhere, or a constraint or trigger of the
// user's.
bool may_be_one_orders_fault(const Error& error) {
  const std::string kind = error.sqlstate().substr(0, 2);
  return kind == "22" || kind == "23" || kind == "54" || kind == "P0" || error.sqlstate() == "55P03";
}

}  // namespace

class Batcher::Impl {
 public:
  Impl(detail::Runtime& runtime, const BatcherOptions& options)
      : runtime_(runtime),
        options_(options),
        batch_time_(runtime.retrier.policy().deadline / 4),
        lanes_(options.senders) {
    try {
      for (Lane& lane : lanes_) threads_.emplace_back([this, &lane] { run_lane(lane); });
      threads_.emplace_back([this] { run_retries(); });
    } catch (const std::system_error&) {
      stop();
      throw;
    }
  }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() { stop(); }

  std::future<Receipt> submit(Order order) {
    Pending pending{std::move(order), {}, {Clock::now() + runtime_.retrier.policy().deadline}};
    std::future<Receipt> future = pending.promise.get_future();
    try {
      check(pending.order);
    } catch (const InvalidArgument&) {
      pending.promise.set_exception(std::current_exception());
      return future;
    }
    Lane& lane = lanes_[std::hash<std::string>{}(pending.order.user_id) % lanes_.size()];

    std::unique_lock lock(mutex_);
    if (!room_.wait_until(lock, last_start(pending), [this] { return queued_ < options_.max_queued; })) {
      lock.unlock();
      give_up(pending);
      return future;
    }
    // An order that waited for room goes ahead of those that overtook it, whose batches may end too late for
    // it.
    const auto older = std::find_if(lane.queue.rbegin(), lane.queue.rend(), [&](const Pending& other) {
      return other.progress.deadline <= pending.progress.deadline;
    });
    lane.queue.insert(older.base(), std::move(pending));
    ++queued_;
    lock.unlock();
    lane.changed.notify_one();
    return future;
  }

 private:
  struct Lane {
    std::deque<Pending> queue;
    std::condition_variable changed;
  };

  [[nodiscard]] Deadline last_start(const Pending& pending) const {
    return pending.progress.deadline - batch_time_;
  }

  void run_lane(Lane& lane) {
    for (;;) {
      std::unique_lock lock(mutex_);
      lane.changed.wait(lock, [&] { return stopping_ || !lane.queue.empty(); });
      if (lane.queue.empty()) return;
      Batch batch = take(lane.queue);
      queued_ -= batch.size();
      lock.unlock();
      room_.notify_all();
      send(batch, Duration(0));
    }
  }

  void run_retries() {
    std::deque<Pending> due;
    while (collect_due(due)) {
      // Orders that are out of time end here, so that none sits through another batch.
      const auto in_time = [&, now = Clock::now()](const Pending& pending) {
        return now <= last_start(pending);
      };
      const auto late = std::stable_partition(due.begin(), due.end(), in_time);
      std::for_each(late, due.end(), [this](Pending& pending) {
        leave_retry_lane(pending);
        give_up(pending);
      });
      due.erase(late, due.end());
      Batch batch = take(due);
      for (const Pending& pending : batch) leave_retry_lane(pending);
      send(batch, retry_lock_wait);
    }
  }

  // Waits until there is an order whose pause is over. Returns false when there will be no more.
  bool collect_due(std::deque<Pending>& due) {
    std::unique_lock lock(mutex_);
    for (;;) {
      while (!paused_.empty() && paused_.begin()->first <= Clock::now()) {
        due.push_back(std::move(paused_.extract(paused_.begin()).mapped()));
      }
      if (!due.empty()) return true;
      if (!paused_.empty()) {
        paused_changed_.wait_until(lock, Deadline(paused_.begin()->first));
      } else if (lanes_stopped_) {
        return false;
      } else {
        paused_changed_.wait(lock);
      }
    }
  }

  Batch take(std::deque<Pending>& queue) const {
    Batch batch;
    batch.reserve(std::min(queue.size(), options_.max_batch));
    std::size_t details = 0;
    while (!queue.empty() && batch.size() < options_.max_batch && details < max_batch_details) {
      if (const auto& text = queue.front().order.details) details += text->size();
      batch.push_back(std::move(queue.front()));
      queue.pop_front();
    }
    return batch;
  }

  void send(Batch& batch, Duration lock_wait) {
    const Deadline now = Clock::now();
    std::vector<Pending*> members;
    for (Pending& pending : batch) {
      if (last_start(pending) < now) {
        give_up(pending);
      } else {
        members.push_back(&pending);
      }
    }
    if (members.empty()) return;
    place(members, detail::cap_setting("purse.lock_wait", lock_wait) + cap_key_wait, now + batch_time_);
  }

  // Every member ends with its outcome or in the retry lane.
  void place(const std::vector<Pending*>& members, const std::string& caps, Deadline deadline) {
    std::vector<Receipt> receipts;
    try {
      receipts = call_server(members, caps, deadline);
    } catch (const Error& error) {
      if (members.size() == 1 || !may_be_one_orders_fault(error)) return fail_all(members);
      const auto middle = members.begin() + static_cast<std::ptrdiff_t>(members.size() / 2);
      place({members.begin(), middle}, caps, deadline);
      place({middle, members.end()}, caps, deadline);
      return;
    } catch (const std::exception&) {
      return fail_all(members);
    }
    reachable_ = true;
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (receipts[i].status == Status::busy) {
        retry(*members[i], {RetryReason::busy, receipts[i].retry_after});
      } else {
        members[i]->promise.set_value(receipts[i]);
      }
    }
  }

  std::vector<Receipt> call_server(const std::vector<Pending*>& members, const std::string& caps,
                                   Deadline deadline) {
    std::vector<const Order*> orders;
    orders.reserve(members.size());
    for (const Pending* member : members) orders.push_back(&member->order);
    const detail::Call call = detail::place_orders_call(orders, false);
    return detail::to_receipts(detail::Loan(runtime_.pool, deadline).run(call, caps));
  }

  // Inside a catch block.
  void fail_all(const std::vector<Pending*>& members) {
    const Setback setback = detail::current_setback();
    reachable_ = setback.reason != RetryReason::unreachable && setback.reason != RetryReason::outcome_unknown;
    for (Pending* member : members) retry(*member, setback);
  }

  void retry(Pending& pending, const Setback& setback) {
    pending.setback = setback;
    if (!enter_retry_lane(pending)) return give_up(pending);
    const auto pause =
        runtime_.retrier.plan_retry(pending.progress, setback, pending.order.idem_key, batch_time_);
    if (!pause) {
      leave_retry_lane(pending);
      return give_up(pending);
    }
    const std::lock_guard lock(mutex_);
    paused_.emplace(Clock::now() + *pause, std::move(pending));
    paused_changed_.notify_one();
  }

  // A user gets no more places than stay free, so that a stuck wallet leaves room for the others.
  bool enter_retry_lane(const Pending& pending) {
    const std::lock_guard lock(mutex_);
    const auto user = retrying_by_user_.find(pending.order.user_id);
    const std::size_t own = user == retrying_by_user_.end() ? 0 : user->second;
    if (own >= options_.max_queued - retrying_) return false;
    ++retrying_by_user_[pending.order.user_id];
    ++retrying_;
    return true;
  }

  void leave_retry_lane(const Pending& pending) {
    const std::lock_guard lock(mutex_);
    if (--retrying_by_user_[pending.order.user_id] == 0) retrying_by_user_.erase(pending.order.user_id);
    --retrying_;
  }

  void give_up(Pending& pending) {
    try {
      const Setback setback = pending.setback ? *pending.setback : never_sent();
      runtime_.retrier.give_up(pending.progress, setback, pending.order.idem_key);
      Receipt busy{Status::busy};
      busy.amount = pending.order.amount;
      busy.retry_after = setback.retry_after;
      pending.promise.set_value(busy);
    } catch (...) {
      pending.promise.set_exception(std::current_exception());
    }
  }

  [[nodiscard]] Setback never_sent() const {
    const char* message = "the order waited too long for its turn in the Batcher";
    if (reachable_) return {RetryReason::conflict, {}, std::make_exception_ptr(Contended(message))};
    return {RetryReason::unreachable, {}, std::make_exception_ptr(Unreachable(message))};
  }

  // The lanes feed the retry lane, so it stops last.
  void stop() {
    raise(stopping_);
    for (std::size_t i = 0; i < threads_.size(); ++i) {
      if (i == lanes_.size()) raise(lanes_stopped_);
      threads_[i].join();
    }
  }

  void raise(bool& flag) {
    const std::lock_guard lock(mutex_);
    flag = true;
    for (Lane& lane : lanes_) lane.changed.notify_one();
    paused_changed_.notify_one();
  }

  detail::Runtime& runtime_;
  const BatcherOptions options_;
  const Duration batch_time_;
  std::atomic<bool> reachable_{true};  // as the latest batch found the server

  std::mutex mutex_;  // guards the queues, the counts and the flags
  std::vector<Lane> lanes_;
  std::multimap<Deadline, Pending> paused_;  // the retry lane, by the end of the pause
  std::condition_variable paused_changed_;
  std::condition_variable room_;
  std::size_t queued_ = 0;    // in all lanes but the retry lane
  std::size_t retrying_ = 0;  // paused, or due and waiting for a batch
  std::map<std::string, std::size_t> retrying_by_user_;
  bool stopping_ = false;
  bool lanes_stopped_ = false;

  std::vector<std::thread> threads_;  // one for each lane, then the retry lane's
};

Batcher::Batcher(Client& client, BatcherOptions options) {
  if (options.max_batch < 1 || options.max_batch > server_max_batch) {
    throw InvalidArgument("max_batch must be between 1 and 10,000");
  }
  if (options.max_queued < 1) throw InvalidArgument("max_queued must be at least 1");
  if (options.senders < 1 || options.senders > 256)
    throw InvalidArgument("senders must be between 1 and 256");
  impl_ = std::make_unique<Impl>(*client.runtime_, options);
}

Batcher::~Batcher() = default;

std::future<Receipt> Batcher::submit(Order order) { return impl_->submit(std::move(order)); }

}  // namespace purse
