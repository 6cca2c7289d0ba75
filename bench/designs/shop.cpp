// The calls that a shop really makes: with a ref and details, as holds or payments, or with a row of its own.
#include "designs/design.h"

namespace bench {
namespace {

constexpr const char* details = R"({"sku": "tea-250g", "quantity": 2, "channel": "web"})";

// `place` makes one order through statements that are prepared under the names "first" and "second".
class Shopper : public Buyer {
 public:
  using Place = bool (*)(Connection& database, const Order& order);

  Shopper(const std::string& conninfo, const char* first, const char* second, Place place)
      : database_(conninfo), place_(place) {
    database_.prepare("first", first);
    database_.prepare("second", second);
  }

  Call buy(OrderSource& source) override {
    Call call;
    const Order order = source.next();
    call.count(order, place_(database_, order));
    return call;
  }

 private:
  Connection database_;
  Place place_;
};

Design shoppers(const std::string& name, Schema schema, const std::string& setup, const char* first,
                const char* second, Shopper::Place place) {
  Design design = separate_clients(name, schema, [=](const std::string& conninfo) {
    return std::make_unique<Shopper>(conninfo, first, second, place);
  });
  design.connect = [setup, connect = design.connect](const std::string& conninfo, int clients) {
    Connection(conninfo).run(setup);
    return connect(conninfo, clients);
  };
  return design;
}

Rows call_first(Connection& database, const Order& order) {
  const std::string amount = std::to_string(order.amount);
  return database.call("first", {order.user.c_str(), amount.c_str(), order.key.c_str(), order.hash.c_str()});
}

bool place_with_details(Connection& database, const Order& order) {
  const std::string amount = std::to_string(order.amount);
  return database
             .call("first",
                   {order.user.c_str(), amount.c_str(), order.key.c_str(), order.hash.c_str(), details})
             .text(0, 0) == "ok";
}

bool hold_and_capture(Connection& database, const Order& order) {
  const Rows hold = call_first(database, order);
  const std::string id(hold.text(0, 1));
  const std::string key = order.key + "-capture";
  return hold.text(0, 0) == "ok" &&
         database.call("second", {order.user.c_str(), id.c_str(), key.c_str()}).text(0, 0) == "ok";
}

bool order_and_ship(Connection& database, const Order& order) {
  database.run("BEGIN");
  const Rows receipt = call_first(database, order);
  const bool paid = receipt.text(0, 0) == "ok";
  if (paid) database.call("second", {std::string(receipt.text(0, 1)).c_str()});
  database.run("COMMIT");
  return paid;
}

bool order_in_one_statement(Connection& database, const Order& order) {
  return call_first(database, order).size() == 1;
}

constexpr const char* create_shipments = "CREATE TABLE shipments (order_id bigint PRIMARY KEY);";
constexpr const char* ship = "INSERT INTO shipments VALUES ($1)";

}  // namespace

Design purse_with_details() {
  return shoppers(
      "details", Schema::purse, "SELECT purse.subscribe('mailer')",
      "SELECT status, id, balance FROM place_order($1::text, $2, $3, $4, details => $5, order_ref => $3)", "",
      place_with_details);
}

Design purse_holds() {
  return shoppers("holds", Schema::purse, "SELECT",
                  "SELECT status, id, balance FROM hold_order($1::text, $2, $3, $4)",
                  "SELECT status, id, balance FROM capture_order($1::text, $2, $3)", hold_and_capture);
}

Design plpgsql_in_transaction() {
  return shoppers("plpgsql_shipping", Schema::plain, create_shipments,
                  "SELECT status, id, balance FROM plain_order($1::text, $2, $3, $4)", ship, order_and_ship);
}

Design purse_in_transaction() {
  return shoppers("shipping", Schema::purse, create_shipments,
                  "SELECT status, id, balance FROM place_order($1::text, $2, $3, $4)", ship, order_and_ship);
}

Design plpgsql_in_statement() {
  return shoppers("plpgsql_statement", Schema::plain, create_shipments,
                  "INSERT INTO shipments SELECT id FROM plain_order($1::text, $2, $3, $4) WHERE status = "
                  "'ok' RETURNING order_id",
                  "", order_in_one_statement);
}

Design purse_in_statement() {
  return shoppers("statement", Schema::purse, create_shipments,
                  "INSERT INTO shipments SELECT id FROM place_order($1::text, $2, $3, $4) WHERE status = "
                  "'ok' RETURNING order_id",
                  "", order_in_one_statement);
}

// Every payment gives a point to the same wallet, and the rest to one of 1,000 sellers.
Design purse_with_fee() {
  return shoppers("fee", Schema::purse,
                  std::string(create_shipments) +
                      "SELECT purse.open_wallet('payee-fees'); "
                      "SELECT count(*) FROM generate_series(0, 999) n, purse.open_wallet('payee-' || n)",
                  "SELECT status, id, balance FROM pay_order($1::text, ARRAY['payee-' || $1::text::integer % "
                  "1000, 'payee-fees'], "
                  "ARRAY[$2::bigint - 1, 1], $3, $4)",
                  ship, order_and_ship);
}

Design always_flushing_late(const Design& design) {
  return {design.name + "_always", design.schema, [design](const std::string& conninfo, int clients) {
            return design.connect(conninfo + " options='-c purse.flush_after_unlock=always'", clients);
          }};
}

// As a long report or pg_dump does, it keeps every old version of the wallet's row alive.
Design beside_old_snapshot(const Design& design) {
  auto report = std::make_shared<std::unique_ptr<Connection>>();
  return {design.name + "_snapshot", design.schema,
          [design, report](const std::string& conninfo, int clients) {
            *report = std::make_unique<Connection>(conninfo);
            (*report)->run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
            return design.connect(conninfo, clients);
          }};
}

}  // namespace bench
