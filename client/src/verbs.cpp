// The SQL behind each verb. How it is run is up to Client and Transaction.
#include <pqxx/pqxx>
#include <purse/errors.hpp>
#include <purse/verbs.hpp>

#include "call.hpp"

namespace purse {

using detail::Array;
using detail::Call;
using detail::Effect;
using detail::interval;
using detail::number;
using detail::text;
using detail::timestamp;
using detail::to_wallet;

namespace {

Call wallet_call(const char* sql, const std::string& user_id, const std::string& asset, Effect effect) {
  return {sql, {text("user_id", user_id), text("asset", asset)}, effect};
}

detail::Argument user_ids_of(const std::vector<Payee>& payees) {
  Array user_ids("to_user_ids");
  for (const Payee& payee : payees) user_ids.add(payee.user_id);
  return user_ids.finish();
}

detail::Argument amounts_of(const std::vector<Payee>& payees) {
  Array amounts("amounts");
  for (const Payee& payee : payees) amounts.add(payee.amount);
  return amounts.finish();
}

}  // namespace

Call detail::place_order_call(const Order& order) {
  return {"SELECT * FROM place_order($1::text, $2, $3, $4, $5, $6, $7, $8)",
          {text("user_id", order.user_id), number(order.amount), text("idem_key", order.idem_key),
           text("body_hash", order.body_hash), text("asset", order.asset), text("details", order.details),
           text("order_ref", order.order_ref), number(order.expected_version)},
          Effect::locks_wallet,
          order.idem_key};
}

Call detail::place_orders_call(const std::vector<const Order*>& orders, bool all_or_nothing) {
  Array user_ids("user_id"), amounts("amount"), keys("idem_key"), hashes("body_hash"), assets("asset"),
      details("details"), refs("order_ref");
  for (const Order* order : orders) {
    if (order->expected_version) throw InvalidArgument("expected_version cannot be used in a batch");
    user_ids.add(order->user_id);
    amounts.add(order->amount);
    keys.add(order->idem_key);
    hashes.add(order->body_hash);
    assets.add(order->asset);
    details.add(order->details);
    refs.add(order->order_ref);
  }
  return {"SELECT * FROM place_orders($1::text[], $2, $3, $4, $5, $6, $7, $8)",
          {user_ids.finish(), amounts.finish(), keys.finish(), hashes.finish(), assets.finish(),
           details.finish(), refs.finish(), all_or_nothing ? "true" : "false"},
          Effect::locks_wallet,
          orders.empty() ? "" : orders.front()->idem_key};
}

Call detail::get_wallet_call(const std::string& user_id, const std::string& asset) {
  return wallet_call("SELECT * FROM get_wallet($1::text, $2)", user_id, asset, Effect::reads);
}

Call detail::lock_wallet_call(const std::string& user_id, const std::string& asset) {
  return wallet_call("SELECT * FROM lock_wallet($1::text, $2)", user_id, asset, Effect::locks_wallet);
}

Receipt Verbs::place_order(const Order& order) { return receipts(detail::place_order_call(order)).at(0); }

Receipt Verbs::place_order(const std::string& user_id, std::int64_t amount, const std::string& idem_key,
                           const std::string& body_hash) {
  return place_order({user_id, amount, idem_key, body_hash});
}

std::vector<Receipt> Verbs::place_orders(const std::vector<Order>& orders, bool all_or_nothing) {
  if (orders.empty()) return {};
  std::vector<const Order*> members;
  members.reserve(orders.size());
  for (const Order& order : orders) members.push_back(&order);
  return receipts(detail::place_orders_call(members, all_or_nothing));
}

Receipt Verbs::credit_wallet(const Credit& credit) {
  const Call call{
      "SELECT * FROM credit_wallet($1::text, $2, $3, $4, $5, $6)",
      {text("user_id", credit.user_id), number(credit.amount), text("idem_key", credit.idem_key),
       text("asset", credit.asset), text("details", credit.details), timestamp(credit.expires_at)},
      Effect::locks_wallet,
      credit.idem_key};
  return receipts(call).at(0);
}

Receipt Verbs::credit_wallet(const std::string& user_id, std::int64_t amount, const std::string& idem_key) {
  return credit_wallet({user_id, amount, idem_key});
}

Receipt Verbs::grant_credit(const Grant& grant) {
  const Call call{
      "SELECT * FROM grant_credit($1::text, $2, $3, $4, $5, $6, $7, $8, $9)",
      {text("user_id", grant.user_id), number(grant.amount), text("idem_key", grant.idem_key),
       text("asset", grant.asset), text("details", grant.details), text("category", grant.category),
       number(grant.priority), timestamp(grant.starts_at), timestamp(grant.expires_at)},
      Effect::locks_wallet,
      grant.idem_key};
  return receipts(call).at(0);
}

Receipt Verbs::revoke_credit(const Revocation& revocation) {
  const Call call{"SELECT * FROM revoke_credit($1::text, $2, $3, $4, $5, $6)",
                  {text("user_id", revocation.user_id), number(revocation.credit_id),
                   number(revocation.amount), text("idem_key", revocation.idem_key),
                   revocation.claw_back ? "true" : "false", text("details", revocation.details)},
                  Effect::locks_wallet,
                  revocation.idem_key};
  return receipts(call).at(0);
}

Receipt Verbs::redate_credit(const CreditRedating& redating) {
  const Call call{
      "SELECT * FROM redate_credit($1::text, $2, $3, $4, $5)",
      {text("user_id", redating.user_id), number(redating.credit_id), timestamp(redating.expires_at),
       text("idem_key", redating.idem_key), text("details", redating.details)},
      Effect::locks_wallet,
      redating.idem_key};
  return receipts(call).at(0);
}

Receipt Verbs::redate_category(const CategoryRedating& redating) {
  const Call call{
      "SELECT * FROM redate_category($1::text, $2, $3, $4, $5, $6)",
      {text("user_id", redating.user_id), text("category", redating.category), timestamp(redating.expires_at),
       text("idem_key", redating.idem_key), text("asset", redating.asset), text("details", redating.details)},
      Effect::locks_wallet,
      redating.idem_key};
  return receipts(call).at(0);
}

Receipt Verbs::set_allowance(const Allowance& allowance) {
  const Call call{
      "SELECT * FROM set_allowance($1::text, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)",
      {text("user_id", allowance.user_id), text("name", allowance.name), number(allowance.amount),
       text("idem_key", allowance.idem_key), text("asset", allowance.asset), text("every", allowance.every),
       timestamp(allowance.anchor), text("time_zone", allowance.time_zone), number(allowance.rollover),
       text("category", allowance.category), number(allowance.priority), timestamp(allowance.ends_at),
       text("details", allowance.details)},
      Effect::locks_wallet,
      allowance.idem_key};
  return receipts(call).at(0);
}

Receipt Verbs::refund_order(const Refund& refund) {
  Call call{"SELECT * FROM refund_order($1::text, $2, $3, details => $4)",
            {text("user_id", refund.user_id), number(refund.order_id), text("idem_key", refund.idem_key),
             text("details", refund.details)},
            Effect::locks_wallet,
            refund.idem_key};
  if (refund.amount) {
    call.sql = "SELECT * FROM refund_order($1::text, $2, $3, details => $4, amount => $5)";
    call.arguments.push_back(number(refund.amount));
  }
  return receipts(call).at(0);
}

Receipt Verbs::hold_order(const Hold& hold) {
  const Call call{"SELECT * FROM hold_order($1::text, $2, $3, $4, $5, $6, $7, $8)",
                  {text("user_id", hold.user_id), number(hold.amount), text("idem_key", hold.idem_key),
                   text("body_hash", hold.body_hash), interval(hold.ttl), text("asset", hold.asset),
                   text("details", hold.details), text("order_ref", hold.order_ref)},
                  Effect::locks_wallet,
                  hold.idem_key};
  return receipts(call).at(0);
}

Receipt Verbs::renew_hold(const Renewal& renewal) {
  const Call call{
      "SELECT * FROM renew_hold($1::text, $2, $3, $4, $5, $6)",
      {text("user_id", renewal.user_id), number(renewal.order_id), number(renewal.amount),
       text("idem_key", renewal.idem_key), interval(renewal.ttl), text("details", renewal.details)},
      Effect::locks_wallet,
      renewal.idem_key};
  return receipts(call).at(0);
}

Receipt Verbs::capture_order(const Capture& capture) {
  Call call{"SELECT * FROM capture_order($1::text, $2, $3)",
            {text("user_id", capture.user_id), number(capture.order_id), text("idem_key", capture.idem_key)},
            Effect::locks_wallet,
            capture.idem_key};
  if (capture.amount) {
    call.sql = "SELECT * FROM capture_order($1::text, $2, $3, $4)";
    call.arguments.push_back(number(capture.amount));
  }
  return receipts(call).at(0);
}

Receipt Verbs::finish_order(const Finish& finish) {
  const Call call{"SELECT * FROM finish_order($1::text, $2, $3, $4, $5)",
                  {text("user_id", finish.user_id), number(finish.order_id), number(finish.amount),
                   text("idem_key", finish.idem_key), text("details", finish.details)},
                  Effect::locks_wallet,
                  finish.idem_key};
  return receipts(call).at(0);
}

Receipt Verbs::void_order(const Void& request) {
  const Call call{
      "SELECT * FROM void_order($1::text, $2, $3)",
      {text("user_id", request.user_id), number(request.order_id), text("idem_key", request.idem_key)},
      Effect::locks_wallet,
      request.idem_key};
  return receipts(call).at(0);
}

Receipt Verbs::bill_usage(const Usage& usage) {
  const Call call{"SELECT * FROM bill_usage($1::text, $2, $3, $4, $5, $6, $7)",
                  {text("user_id", usage.user_id), number(usage.amount), text("idem_key", usage.idem_key),
                   text("body_hash", usage.body_hash), text("asset", usage.asset),
                   text("details", usage.details), text("order_ref", usage.order_ref)},
                  Effect::locks_wallet,
                  usage.idem_key};
  return receipts(call).at(0);
}

Receipt Verbs::transfer_funds(const Transfer& transfer) {
  const Call call{
      "SELECT * FROM transfer_funds($1::text, $2::text, $3, $4, $5, $6)",
      {text("user_id", transfer.user_id), text("to_user_id", transfer.to_user_id), number(transfer.amount),
       text("idem_key", transfer.idem_key), text("asset", transfer.asset), text("details", transfer.details)},
      Effect::locks_wallet,
      transfer.idem_key};
  return receipts(call).at(0);
}

Receipt Verbs::pay_order(const Payment& payment) {
  const Call call{
      "SELECT * FROM pay_order($1::text, $2::text[], $3, $4, $5, $6, $7, $8)",
      {text("user_id", payment.user_id), user_ids_of(payment.payees), amounts_of(payment.payees),
       text("idem_key", payment.idem_key), text("body_hash", payment.body_hash), text("asset", payment.asset),
       text("details", payment.details), text("order_ref", payment.order_ref)},
      Effect::locks_wallet,
      payment.idem_key};
  return receipts(call).at(0);
}

Receipt Verbs::refund_payment(const PaymentRefund& refund) {
  const Call call{
      "SELECT * FROM refund_payment($1::text, $2, $3::text[], $4, $5, $6)",
      {text("user_id", refund.user_id), number(refund.order_id), user_ids_of(refund.payees),
       amounts_of(refund.payees), text("idem_key", refund.idem_key), text("details", refund.details)},
      Effect::locks_wallet,
      refund.idem_key};
  return receipts(call).at(0);
}

std::optional<Wallet> Verbs::get_wallet(const std::string& user_id, const std::string& asset) {
  return to_wallet(rows(detail::get_wallet_call(user_id, asset)));
}

Wallet Verbs::open_wallet(const std::string& user_id, const std::string& asset) {
  const char* sql = "SELECT * FROM purse.open_wallet($1::text, $2)";
  return to_wallet(rows(wallet_call(sql, user_id, asset, Effect::locks_wallet))).value();
}

std::optional<std::int64_t> Verbs::balance_at(const std::string& user_id, Time at, const std::string& asset) {
  return detail::to_number(rows({"SELECT purse.balance_at($1::text, $2, $3)",
                                 {text("user_id", user_id), timestamp(at), text("asset", asset)},
                                 Effect::reads}));
}

std::string Verbs::body_hash(const std::string& json) {
  return rows({"SELECT purse.body_hash($1)", {text("json", json)}, Effect::reads})[0][0].c_str();
}

std::optional<LimitState> Verbs::set_limit(const Limit& limit) {
  return detail::to_limit(rows(
      {"SELECT user_id, asset, name, amount, used, every, (extract(epoch FROM anchor) * 1000000)::bigint,"
       " time_zone, tag, value, (extract(epoch FROM resets_at) * 1000000)::bigint"
       " FROM purse.set_limit($1::text, $2, $3, $4, $5, $6, $7, $8, $9)",
       {text("user_id", limit.user_id), text("name", limit.name), number(limit.amount),
        text("asset", limit.asset), text("every", limit.every), timestamp(limit.anchor),
        text("time_zone", limit.time_zone), text("tag", limit.tag), text("value", limit.value)},
       Effect::locks_wallet}));
}

bool Verbs::remove_limit(const std::string& user_id, const std::string& name, const std::string& asset) {
  return rows({"SELECT * FROM purse.remove_limit($1::text, $2, $3)",
               {text("user_id", user_id), text("name", name), text("asset", asset)},
               Effect::locks_wallet})[0][0]
      .as<bool>();
}

void Verbs::subscribe(const std::string& consumer) {
  rows({"SELECT purse.subscribe($1)", {text("consumer", consumer)}, Effect::writes});
}

void Verbs::unsubscribe(const std::string& consumer) {
  rows({"SELECT purse.unsubscribe($1)", {text("consumer", consumer)}, Effect::writes});
}

std::vector<Event> Verbs::poll_events(const std::string& consumer, int max_events) {
  return detail::to_events(
      rows({"SELECT id, user_id, asset, version, kind, delta, balance, order_id, counterparty, idem_key,"
            " details, (extract(epoch FROM created_at) * 1000000)::bigint FROM purse.poll_events($1, $2)",
            {text("consumer", consumer), number(max_events)},
            Effect::reads}));
}

void Verbs::ack_events(const std::string& consumer, const std::vector<std::int64_t>& ids) {
  Array array("ids");
  for (const std::int64_t id : ids) array.add(id);
  rows({"SELECT purse.ack_events($1, $2)", {text("consumer", consumer), array.finish()}, Effect::writes});
}

std::optional<Wallet> Verbs::freeze_wallet(const std::string& user_id, const std::string& asset) {
  const char* sql = "SELECT * FROM purse.freeze_wallet($1::text, $2)";
  return to_wallet(rows(wallet_call(sql, user_id, asset, Effect::locks_wallet)));
}

std::optional<Wallet> Verbs::unfreeze_wallet(const std::string& user_id, const std::string& asset) {
  const char* sql = "SELECT * FROM purse.unfreeze_wallet($1::text, $2)";
  return to_wallet(rows(wallet_call(sql, user_id, asset, Effect::locks_wallet)));
}

std::optional<Wallet> Verbs::allow_overdraft(const std::string& user_id, std::int64_t amount,
                                             const std::string& asset) {
  return to_wallet(rows({"SELECT * FROM purse.allow_overdraft($1::text, $2, $3)",
                         {text("user_id", user_id), number(amount), text("asset", asset)},
                         Effect::locks_wallet}));
}

Receipt Verbs::adjust_wallet(const Adjustment& adjustment) {
  const Call call{
      "SELECT * FROM purse.adjust_wallet($1::text, $2, $3, $4, $5, $6)",
      {text("user_id", adjustment.user_id), number(adjustment.delta), text("idem_key", adjustment.idem_key),
       text("reason", adjustment.reason), text("asset", adjustment.asset), number(adjustment.credit_id)},
      Effect::locks_wallet,
      adjustment.idem_key};
  return receipts(call).at(0);
}

void Verbs::redact(const std::string& user_id) {
  rows({"SELECT purse.redact($1::text)", {text("user_id", user_id)}, Effect::writes});
}

void Verbs::grant_access(const std::string& role, const std::string& level) {
  rows({"SELECT purse.grant_access($1, $2)", {text("role", role), text("level", level)}, Effect::writes});
}

std::vector<Discrepancy> Verbs::reconcile() {
  return detail::to_discrepancies(rows({"SELECT * FROM purse.reconcile()", {}, Effect::reads}));
}

std::vector<SettlementDay> Verbs::settlement(const std::string& from_day, const std::string& to_day,
                                             const std::string& time_zone) {
  return detail::to_settlement(
      rows({"SELECT to_char(day, 'YYYY-MM-DD'), asset, opening, credited, spent, refunded, expired, adjusted,"
            " closing FROM purse.settlement($1, $2, $3)",
            {text("from_day", from_day), text("to_day", to_day), text("time_zone", time_zone)},
            Effect::reads}));
}

}  // namespace purse
