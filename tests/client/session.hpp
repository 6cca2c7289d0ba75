// A plain connection, with which a test sets the scene and checks the books without the client's help.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

class Session {
 public:
  explicit Session(const std::string& conninfo = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // The first value of the last statement's result, or "".
  std::string run(const std::string& sql);
  std::int64_t number(const std::string& sql) { return std::stoll(run(sql)); }

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Throws if the condition does not come true within a minute.
void wait_until(const std::function<bool()>& condition);
