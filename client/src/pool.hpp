// A bounded pool of connections, lent first come, first served.
#pragma once

#include <memory>
#include <string>

#include "alarm.hpp"
#include "connection.hpp"

namespace purse::detail {

class Pool {
 public:
  Pool(std::string conninfo, std::size_t size, bool prepare_statements);

  // Throws Unreachable if connecting fails or hangs, and Contended if others keep every connection.
  std::unique_ptr<Connection> take(Deadline deadline);
  void give_back(std::unique_ptr<Connection> connection);

  Alarm& alarm() { return alarm_; }

 private:
  class State;
  std::shared_ptr<State> state_;  // shared with the threads that are connecting
  Alarm alarm_;
};

}  // namespace purse::detail
