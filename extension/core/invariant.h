// What must hold whatever the rules do. A breach is a fault in them, or damage to the tables.
#pragma once

#include <exception>

namespace purse::core {

struct BrokenInvariant : std::exception {
  explicit BrokenInvariant(const char* expected) : invariant(expected) {}
  const char* what() const noexcept override { return invariant; }

  const char* invariant;
};

// Ends the call with an error, so that it stores nothing. It never aborts, which would restart the server.
inline void ensure(bool holds, const char* invariant) {
  if (!holds) throw BrokenInvariant(invariant);
}

}  // namespace purse::core
