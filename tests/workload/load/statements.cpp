// The SQL of each verb. Every call is a plain SELECT * FROM verb(...), which Citus can route.
#include "load/statements.h"

#include <cctype>
#include <ctime>
#include <iomanip>
#include <sstream>

namespace workload {
namespace {

Parameter text_or_null(const std::string& text) { return text.empty() ? Parameter() : text; }

Parameter number_or_null(const Number& number) { return number ? std::to_string(*number) : Parameter(); }

// An optional argument.
Parameter unless_default(const Request& request, const std::string& value, const std::string& usual) {
  return value == usual && !request.spelt_out ? Parameter() : value;
}

// A value that begins with a digit is sent as a number, which a limit must match by its text.
std::string details_of(const Request& request) {
  Tags members = request.tags;
  if (!request.note.empty()) members["note"] = request.note;
  std::ostringstream text;
  for (const auto& [tag, value] : members) {
    const char* quote = std::isdigit(value.front()) != 0 ? "" : "\"";
    text << (text.tellp() == 0 ? "{" : ", ") << std::quoted(tag) << ": " << quote << value << quote;
  }
  return members.empty() ? "" : text.str() + "}";
}

Rows send_one(Connection& connection, const Request& request) {
  const std::string& user = request.wallet.first;
  const std::string& key = request.key;
  const Parameter asset = unless_default(request, request.wallet.second, "points");
  const Parameter amount = number_or_null(request.amount);
  const Parameter order = number_or_null(request.order_id);
  const Parameter credit = number_or_null(request.credit_id);
  const Parameter details = text_or_null(details_of(request));
  const Parameter ref = text_or_null(request.order_ref);
  const Terms& terms = request.terms;
  const Parameter expires_at = timestamp_or_null(terms.expires_at);
  const Parameter priority =
      unless_default(request, std::to_string(terms.priority), std::to_string(default_priority));
  const std::string new_date = request.until == never ? "infinity" : timestamp(request.until);
  const Parameter every = unless_default(request, interval(request.schedule), interval(Schedule()));
  const Parameter anchor = timestamp_or_null(request.schedule.anchor);
  const Parameter zone = unless_default(request, request.schedule.time_zone, "UTC");
  std::vector<std::string> payees;
  std::vector<std::string> parts;
  for (const Part& part : request.parts) {
    payees.push_back(part.payee);
    parts.push_back(std::to_string(part.amount));
  }
  switch (request.verb) {
    case Verb::place:
      return connection.run("SELECT * FROM place_order($1::text, $2, $3, $4, $5, $6, $7, $8)",
                            {user, amount, key, request.body_hash, asset, details, ref,
                             number_or_null(request.expected_version)});
    case Verb::credit:
      return connection.run("SELECT * FROM credit_wallet($1::text, $2, $3, $4, $5, $6)",
                            {user, amount, key, asset, details, expires_at});
    case Verb::refund:
      if (!amount) {
        return connection.run("SELECT * FROM refund_order($1::text, $2, $3, details => $4)",
                              {user, order, key, details});
      }
      return connection.run("SELECT * FROM refund_order($1::text, $2, $3, $4, $5)",
                            {user, order, key, amount, details});
    case Verb::hold:
      return connection.run(
          "SELECT * FROM hold_order($1::text, $2, $3, $4, $5, $6, $7, $8)",
          {user, amount, key, request.body_hash, interval(request.ttl), asset, details, ref});
    case Verb::capture:
      if (!amount) return connection.run("SELECT * FROM capture_order($1::text, $2, $3)", {user, order, key});
      return connection.run("SELECT * FROM capture_order($1::text, $2, $3, $4)", {user, order, key, amount});
    case Verb::cancel:
      return connection.run("SELECT * FROM void_order($1::text, $2, $3)", {user, order, key});
    case Verb::transfer:
      return connection.run("SELECT * FROM transfer_funds($1::text, $2::text, $3, $4, $5, $6)",
                            {user, request.recipient, amount, key, asset, details});
    case Verb::adjust:
      return connection.run("SELECT * FROM purse.adjust_wallet($1::text, $2, $3, 'correction', $4, $5)",
                            {user, amount, key, asset, credit});
    case Verb::grant:
      return connection.run("SELECT * FROM grant_credit($1::text, $2, $3, $4, $5, $6, $7, $8, $9)",
                            {user, amount, key, asset, details, text_or_null(terms.category), priority,
                             timestamp_or_null(request.starts_at), expires_at});
    case Verb::revoke:
      return connection.run(
          "SELECT * FROM revoke_credit($1::text, $2, $3, $4, $5, $6)",
          {user, credit, amount, key, unless_default(request, request.claw_back ? "true" : "false", "false"),
           details});
    case Verb::finish:
      return connection.run("SELECT * FROM finish_order($1::text, $2, $3, $4, $5)",
                            {user, order, amount, key, details});
    case Verb::pay:
      return connection.run(
          "SELECT * FROM pay_order($1::text, $2::text[], $3, $4, $5, $6, $7, $8)",
          {user, array_literal(payees), array_literal(parts), key, request.body_hash, asset, details, ref});
    case Verb::refund_payment:
      return connection.run("SELECT * FROM refund_payment($1::text, $2, $3::text[], $4, $5, $6)",
                            {user, order, array_literal(payees), array_literal(parts), key, details});
    case Verb::redate:
      return connection.run("SELECT * FROM redate_credit($1::text, $2, $3, $4, $5)",
                            {user, credit, new_date, key, details});
    case Verb::redate_category:
      return connection.run("SELECT * FROM redate_category($1::text, $2, $3, $4, $5, $6)",
                            {user, terms.category, new_date, key, asset, details});
    case Verb::allowance:
      return connection.run(
          "SELECT * FROM set_allowance($1::text, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)",
          {user, request.name, amount, key, asset, every, anchor, zone,
           unless_default(request, std::to_string(request.rollover), "0"),
           unless_default(request, terms.category, request.name), priority, timestamp_or_null(request.until),
           details});
    case Verb::renew:
      return connection.run("SELECT * FROM renew_hold($1::text, $2, $3, $4, $5, $6)",
                            {user, order, amount, key, interval(request.ttl), details});
    case Verb::bill:
      return connection.run("SELECT * FROM bill_usage($1::text, $2, $3, $4, $5, $6, $7)",
                            {user, amount, key, request.body_hash, asset, details, ref});
    case Verb::limit:
      return connection.run("SELECT * FROM purse.set_limit($1::text, $2, $3, $4, $5, $6, $7, $8, $9)",
                            {user, request.name, amount, asset, every, anchor, zone,
                             text_or_null(limit_in(request).tag), text_or_null(limit_in(request).value)});
    case Verb::get:
      return connection.run("SELECT * FROM get_wallet($1::text, $2)", {user, asset});
    case Verb::lock:
      return connection.run("SELECT * FROM lock_wallet($1::text, $2)", {user, asset});
    case Verb::overdraft:
      return connection.run("SELECT * FROM purse.allow_overdraft($1::text, $2, $3)", {user, amount, asset});
  }
  throw std::logic_error("a request without a verb");
}

Rows send_batch(Connection& connection, const Statement& statement) {
  std::vector<std::string> users;
  std::vector<std::string> amounts;
  std::vector<std::string> keys;
  std::vector<std::string> hashes;
  std::vector<std::string> assets;
  std::vector<std::string> details;
  std::vector<std::string> refs;
  for (const Request& request : statement.requests) {
    users.push_back(request.wallet.first);
    amounts.push_back(describe(request.amount));
    keys.push_back(request.key);
    hashes.push_back(request.body_hash);
    assets.push_back(request.wallet.second);
    details.push_back(details_of(request));
    refs.push_back(request.order_ref);
  }
  return connection.run("SELECT * FROM place_orders($1::text[], $2, $3, $4, $5, $6, $7, $8)",
                        {array_literal(users), array_literal(amounts), array_literal(keys),
                         array_literal(hashes), array_literal(assets), array_literal(details),
                         array_literal(refs), statement.all_or_nothing ? "true" : "false"});
}

Receipt figures_in(const Rows& rows, int row) {
  Receipt receipt;
  receipt.balance = rows.number(row, "balance");
  receipt.available = rows.number(row, "available");
  receipt.version = rows.number(row, "version");
  return receipt;
}

Receipt wallet_in(const Rows& rows) {
  Receipt receipt;
  if (rows.size() == 0) {
    receipt.status = Status::unknown_wallet;
    return receipt;
  }
  receipt = figures_in(rows, 0);
  receipt.frozen = rows.flag(0, "frozen");
  return receipt;
}

Receipt receipt_in(const Rows& rows, int row) {
  Receipt receipt = figures_in(rows, row);
  receipt.status = status_named(rows.text(row, "status"));
  receipt.id = rows.number(row, "id");
  receipt.amount = rows.number(row, "amount");
  receipt.replayed = rows.flag(row, "replayed");
  receipt.retry_after_ms = rows.number(row, "retry_after_ms");
  return receipt;
}

}  // namespace

std::string timestamp(Time time) {
  const std::time_t seconds = time / second;
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::ostringstream text;
  text << std::put_time(&parts, "%F %T.") << std::setw(6) << std::setfill('0') << time % second << "+00";
  return text.str();
}

Parameter timestamp_or_null(Time time) { return time == 0 || time == never ? Parameter() : timestamp(time); }

std::string interval(const Schedule& schedule) {
  return std::to_string(schedule.months) + " months " + std::to_string(schedule.days) + " days " +
         std::to_string(schedule.minutes) + " minutes";
}

std::string interval(Time duration) {
  return std::to_string(duration / second) + " seconds " + std::to_string(duration % second) +
         " microseconds";
}

std::vector<Receipt> send(Connection& connection, const Statement& statement) {
  const Request& first = statement.requests.front();
  const Rows rows = statement.batch ? send_batch(connection, statement) : send_one(connection, first);
  if (first.verb == Verb::limit) {
    Receipt receipt;
    receipt.amount = rows.number(0, "used");
    return {receipt};
  }
  if (is_read(first.verb)) return {wallet_in(rows)};
  if (static_cast<std::size_t>(rows.size()) != statement.requests.size()) {
    throw std::runtime_error("the statement with key " + first.key + " has the wrong number of receipts");
  }
  std::vector<Receipt> receipts;
  receipts.reserve(statement.requests.size());
  for (int row = 0; row < rows.size(); ++row) receipts.push_back(receipt_in(rows, row));
  return receipts;
}

}  // namespace workload
