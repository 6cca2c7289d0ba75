// Connecting blocks in ways that cannot be interrupted (a name look-up, a silent host), so each connection
// is made by a thread of its own, and callers only ever wait on a condition variable. Such a thread counts
// against the pool's size until it ends.
#include "pool.hpp"

#include <algorithm>
#include <deque>
#include <vector>

namespace purse::detail {

class Pool::State : public std::enable_shared_from_this<State> {
 public:
  State(std::string conninfo, std::size_t size, bool prepare_statements)
      : conninfo_(std::move(conninfo)), size_(size), prepare_statements_(prepare_statements) {}

  std::unique_ptr<Connection> take(Deadline deadline) {
    Waiter waiter;
    std::unique_lock lock(mutex_);
    waiters_.push_back(&waiter);
    serve_waiters();
    waiter.served.wait_until(lock, deadline, [&] { return waiter.connection || waiter.failure; });
    if (waiter.connection) return std::move(waiter.connection);
    if (waiter.failure) throw Unreachable(*waiter.failure);
    waiters_.erase(std::find(waiters_.begin(), waiters_.end(), &waiter));
    if (connecting_ > 0) throw Unreachable("the server did not accept a connection in time");
    throw Contended("all " + std::to_string(size_) + " connections of the pool stayed in use");
  }

  void give_back(std::unique_ptr<Connection> connection) {
    const std::lock_guard lock(mutex_);
    if (connection->usable()) {
      idle_.push_back(std::move(connection));
    } else {
      // Whatever broke this one has likely broken the idle ones, and each would cost a caller its deadline.
      count_ -= 1 + idle_.size();
      idle_.clear();
    }
    serve_waiters();
  }

 private:
  struct Waiter {
    std::condition_variable served;
    std::unique_ptr<Connection> connection;
    std::optional<std::string> failure;
  };

  // With the mutex held.
  void serve_waiters() {
    while (!waiters_.empty() && !idle_.empty()) {
      std::unique_ptr<Connection> connection = std::move(idle_.back());
      idle_.pop_back();
      if (connection->closed_by_server()) {
        --count_;
      } else {
        serve_first(std::move(connection), std::nullopt);
      }
    }
    while (connecting_ < waiters_.size() && count_ < size_) {
      try {
        std::thread([self = shared_from_this()] { self->add_connection(); }).detach();
        ++connecting_;
        ++count_;
      } catch (const std::system_error& error) {
        serve_first(nullptr, std::string("cannot start a thread to connect: ") + error.what());
      }
    }
  }

  // With the mutex held.
  void serve_first(std::unique_ptr<Connection> connection, std::optional<std::string> failure) {
    Waiter& waiter = *waiters_.front();
    waiters_.pop_front();
    waiter.connection = std::move(connection);
    waiter.failure = std::move(failure);
    waiter.served.notify_one();
  }

  void add_connection() {
    std::unique_ptr<Connection> connection;
    std::string failure;
    try {
      connection = std::make_unique<Connection>(conninfo_, prepare_statements_);
    } catch (const std::exception& error) {
      failure = error.what();
    }
    const std::lock_guard lock(mutex_);
    --connecting_;
    if (connection) {
      idle_.push_back(std::move(connection));
    } else {
      --count_;
      if (!waiters_.empty()) serve_first(nullptr, failure);
    }
    serve_waiters();
  }

  const std::string conninfo_;
  const std::size_t size_;
  const bool prepare_statements_;

  std::mutex mutex_;
  std::deque<Waiter*> waiters_;
  std::vector<std::unique_ptr<Connection>> idle_;
  std::size_t count_ = 0;  // idle, lent and connecting
  std::size_t connecting_ = 0;
};

Pool::Pool(std::string conninfo, std::size_t size, bool prepare_statements)
    : state_(std::make_shared<State>(std::move(conninfo), size, prepare_statements)) {}

std::unique_ptr<Connection> Pool::take(Deadline deadline) { return state_->take(deadline); }

void Pool::give_back(std::unique_ptr<Connection> connection) { state_->give_back(std::move(connection)); }

}  // namespace purse::detail
