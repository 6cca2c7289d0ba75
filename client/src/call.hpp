// One SQL statement with its arguments, and the text forms that arguments and rows travel in.
#pragma once

#include <cstdint>
#include <optional>
#include <purse/types.hpp>
#include <purse/verbs.hpp>
#include <string>
#include <vector>

namespace purse::detail {

using Argument = std::optional<std::string>;

enum class Effect {
  reads,         // a lost reply leaves nothing in doubt
  writes,        // a lost reply leaves the outcome unknown
  locks_wallet,  // as `writes`, and it may wait for up to purse.lock_wait
};

struct Call {
  const char* sql;  // a string literal: one SELECT, whose $1, $2 and so on are the arguments
  std::vector<Argument> arguments;
  Effect effect;
  std::string idem_key{};
};

// libpq would cut text at a NUL byte, and so charge another user or spend another key.
void refuse_nul(const char* name, const std::string& value);

Argument text(const char* name, const std::string& value);
Argument text(const char* name, const Argument& value);
Argument number(std::optional<std::int64_t> value);
Argument interval(std::optional<Duration> value);
Argument timestamp(std::optional<Time> value);

// Builds an array's text form.
class Array {
 public:
  explicit Array(const char* name) : name_(name) {}
  void add(const std::string& value);
  void add(const Argument& value);
  void add(std::int64_t value);

  // An array of nothing but NULLs goes as NULL, which means the same and costs less.
  Argument finish();

 private:
  void separate();

  const char* name_;
  std::string text_ = "{";
  bool all_null_ = true;
};

// The calls that more than one file makes.
Call place_order_call(const Order& order);
Call place_orders_call(const std::vector<const Order*>& orders, bool all_or_nothing);
Call get_wallet_call(const std::string& user_id, const std::string& asset);
Call lock_wallet_call(const std::string& user_id, const std::string& asset);

std::vector<Receipt> to_receipts(const pqxx::result& rows);
std::optional<Wallet> to_wallet(const pqxx::result& rows);
std::optional<LimitState> to_limit(const pqxx::result& rows);
std::optional<std::int64_t> to_number(const pqxx::result& rows);  // the first value, if any
std::vector<Event> to_events(const pqxx::result& rows);
std::vector<Discrepancy> to_discrepancies(const pqxx::result& rows);
std::vector<SettlementDay> to_settlement(const pqxx::result& rows);

}  // namespace purse::detail
