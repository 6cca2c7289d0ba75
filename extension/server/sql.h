// Runs SQL through SPI with kept plans.
#pragma once

#include "server/value.h"

extern "C" {
#include "executor/spi.h"
}

namespace purse::pg {

// Sets a search_path that no caller can put anything on, until restore_settings is given the result or an
// error ends the transaction. run() does it for its statement; whatever else may resolve a name must do it
// too.
int secure_search_path();
void restore_settings(int level);

inline constexpr std::size_t kMostParameters = 64;

// Declare it static: the plan is made on first use, for the types of that call's parameters.
struct Statement {
  const char* text;
  SPIPlanPtr plan = nullptr;
};

// A copy of the rows, in the caller's memory context.
struct Result {
  std::size_t count = 0;  // rows returned, or else written
  int columns = 0;
  Datum* values = nullptr;
  bool* nulls = nullptr;

  Row row(std::size_t i) const { return {values + i * columns, nulls + i * columns}; }
};

// `latest` sees all that has committed, even at REPEATABLE READ.
enum class Sees : std::uint8_t { transaction, latest };

Result run(Statement& statement, const Value* parameters, std::size_t count, Sees sees = Sees::transaction);
inline Result run(Statement& statement, std::initializer_list<Value> parameters,
                  Sees sees = Sees::transaction) {
  return run(statement, parameters.begin(), parameters.size(), sees);
}
template <std::size_t N>
Result run(Statement& statement, const std::array<Value, N>& parameters, Sees sees = Sees::transaction) {
  return run(statement, parameters.data(), N, sees);
}

// Runs a write once for every `count` of the parameters, and returns how many rows it wrote in all.
std::size_t run_each(Statement& statement, const Vector<Value>& parameters, std::size_t count);

// For a call that has met a change which its snapshot cannot see.
[[noreturn]] void raise_serialization_failure();

}  // namespace purse::pg
