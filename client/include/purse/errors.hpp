// How a call ends when it returns no receipt: with an Error, after which it has written nothing,
// or with OutcomeUnknown. Neither derives from the other, so that a handler for "it failed" cannot
// swallow "it may have worked".
#pragma once

#include <purse/types.hpp>
#include <stdexcept>
#include <string>
#include <utility>

namespace purse {

// The call wrote nothing.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, std::string sqlstate = {})
      : std::runtime_error(message), sqlstate_(std::move(sqlstate)) {}

  // Empty when the error did not come from the server.
  [[nodiscard]] const std::string& sqlstate() const noexcept { return sqlstate_; }

 private:
  std::string sqlstate_;
};

// The same call would fail again: SQLSTATE class 22, or a bad option.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

// No server that takes writes could be reached in time.
class Unreachable : public Error {
 public:
  using Error::Error;
};

// Others kept what the call needed: a lock, a lease, the pool or a Batcher's queue.
// A verb whose wallet is contended returns Status::busy instead.
class Contended : public Error {
 public:
  using Error::Error;
};

// The lease ended before with_lease could commit.
class LeaseLost : public Error {
 public:
  using Error::Error;
};

// The call may have been committed, or may yet be. Repeat it with the same key to find out.
class OutcomeUnknown : public std::runtime_error {
 public:
  OutcomeUnknown(const std::string& message, std::string idem_key)
      : std::runtime_error(message), idem_key_(std::move(idem_key)) {}

  // The first key of a batch. Empty for a call that takes no key.
  [[nodiscard]] const std::string& idem_key() const noexcept { return idem_key_; }

 private:
  std::string idem_key_;
};

// Returns an ok receipt. For any other, throws an Error with that status's SQLSTATE.
Receipt require_ok(const Receipt& receipt);

}  // namespace purse
