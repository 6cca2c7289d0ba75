// Turns the server's rows into C++ values. Columns are read by position.
#include <pqxx/pqxx>

#include "call.hpp"
#include "status.hpp"

namespace purse::detail {
namespace {

std::int64_t integer(const pqxx::field& field) { return field.as<std::int64_t>(); }

std::optional<std::int64_t> maybe_integer(const pqxx::field& field) {
  return field.is_null() ? std::nullopt : std::optional(integer(field));
}

std::optional<std::string> maybe_text(const pqxx::field& field) {
  return field.is_null() ? std::nullopt : std::optional<std::string>(field.c_str());
}

// From microseconds since the epoch.
Time moment(const pqxx::field& field) { return Time(Time::duration(integer(field))); }

bool is_true(const pqxx::field& field) { return *field.c_str() == 't'; }

}  // namespace

std::vector<Receipt> to_receipts(const pqxx::result& rows) {
  std::vector<Receipt> receipts;
  receipts.reserve(rows.size());
  for (const auto& row : rows) {
    receipts.push_back({to_status(row[0].c_str()), maybe_integer(row[1]), maybe_integer(row[2]),
                        maybe_integer(row[3]), maybe_integer(row[4]), maybe_integer(row[5]), is_true(row[6]),
                        Duration(maybe_integer(row[7]).value_or(0))});
  }
  return receipts;
}

std::optional<Wallet> to_wallet(const pqxx::result& rows) {
  if (rows.empty()) return std::nullopt;
  const auto row = rows[0];
  return Wallet{row[0].c_str(),  row[1].c_str(),  integer(row[2]), integer(row[3]),
                integer(row[4]), integer(row[5]), is_true(row[6]), is_true(row[7])};
}

std::optional<LimitState> to_limit(const pqxx::result& rows) {
  if (rows.empty()) return std::nullopt;
  const auto row = rows[0];
  return LimitState{row[0].c_str(),     row[1].c_str(),     row[2].c_str(), integer(row[3]),
                    integer(row[4]),    row[5].c_str(),     moment(row[6]), row[7].c_str(),
                    maybe_text(row[8]), maybe_text(row[9]), moment(row[10])};
}

std::optional<std::int64_t> to_number(const pqxx::result& rows) {
  return rows.empty() ? std::nullopt : maybe_integer(rows[0][0]);
}

std::vector<Event> to_events(const pqxx::result& rows) {
  std::vector<Event> events;
  for (const auto& row : rows) {
    events.push_back({integer(row[0]), row[1].c_str(), row[2].c_str(), integer(row[3]), row[4].c_str(),
                      integer(row[5]), integer(row[6]), maybe_integer(row[7]), maybe_text(row[8]),
                      maybe_text(row[9]), maybe_text(row[10]), moment(row[11])});
  }
  return events;
}

std::vector<Discrepancy> to_discrepancies(const pqxx::result& rows) {
  std::vector<Discrepancy> found;
  for (const auto& row : rows) {
    found.push_back(
        {row[0].c_str(), row[1].c_str(), row[2].c_str(), maybe_integer(row[3]), maybe_integer(row[4])});
  }
  return found;
}

std::vector<SettlementDay> to_settlement(const pqxx::result& rows) {
  std::vector<SettlementDay> days;
  for (const auto& row : rows) {
    days.push_back({row[0].c_str(), row[1].c_str(), integer(row[2]), integer(row[3]), integer(row[4]),
                    integer(row[5]), integer(row[6]), integer(row[7]), integer(row[8])});
  }
  return days;
}

}  // namespace purse::detail
