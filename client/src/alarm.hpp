// Cuts connections that are still in use at their deadline. One thread serves a whole pool.
#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "connection.hpp"

namespace purse::detail {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;

class Alarm {
 public:
  Alarm() : thread_([this] { watch(); }) {}
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;

  ~Alarm() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    changed_.notify_one();
    thread_.join();
  }

  void set(Connection& connection, Deadline deadline) {
    const std::lock_guard lock(mutex_);
    deadlines_[&connection] = deadline;
    // Most calls end long before their deadline, and never wake the thread.
    if (deadline < next_look_) {
      next_look_ = deadline;
      changed_.notify_one();
    }
  }

  // Once this returns, the alarm no longer touches the connection.
  void clear(Connection& connection) {
    const std::lock_guard lock(mutex_);
    deadlines_.erase(&connection);
  }

 private:
  void watch() {
    std::unique_lock lock(mutex_);
    while (!stopping_) {
      const Deadline now = Clock::now();
      // An earlier call's deadline is kept, or every later call would wake the thread again.
      if (next_look_ <= now) next_look_ = now + std::chrono::hours(1);
      for (const auto& [connection, deadline] : deadlines_) {
        if (deadline <= now) {
          connection->cut();
        } else {
          next_look_ = std::min(next_look_, deadline);
        }
      }
      const Deadline until = next_look_;
      changed_.wait_until(lock, until);
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<Connection*, Deadline> deadlines_;
  Deadline next_look_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace purse::detail
