// Designs 4 and 5, where an order or a batch is one prepared call of a function in the database.
// All read the same three columns back.
#include <stdexcept>

#include "designs/design.h"

namespace bench {
namespace {

class SingleBuyer : public Buyer {
 public:
  SingleBuyer(const std::string& conninfo, const char* sql) : database_(conninfo) {
    database_.prepare("order", sql);
  }

  Call buy(OrderSource& source) override {
    Call call;
    const Order order = source.next();
    const std::string amount = std::to_string(order.amount);
    const Rows receipt =
        database_.call("order", {order.user.c_str(), amount.c_str(), order.key.c_str(), order.hash.c_str()});
    call.count(order, receipt.text(0, 0) == "ok");
    return call;
  }

 private:
  Connection database_;
};

// Generated values hold only digits, letters and dashes, so they need no quotes.
class ArrayText {
 public:
  void add(const std::string& value) { text_.append(value).push_back(','); }
  const char* close() {
    text_.back() = '}';
    return text_.c_str();
  }

 private:
  std::string text_ = "{";
};

class BatchBuyer : public Buyer {
 public:
  BatchBuyer(const std::string& conninfo, const char* sql) : database_(conninfo) {
    database_.prepare("orders", sql);
  }

  Call buy(OrderSource& source) override {
    Call call;
    std::vector<Order> orders(batch_size);
    ArrayText users;
    ArrayText amounts;
    ArrayText keys;
    ArrayText hashes;
    for (Order& order : orders) {
      order = source.next();
      users.add(order.user);
      amounts.add(std::to_string(order.amount));
      keys.add(order.key);
      hashes.add(order.hash);
    }
    const Rows receipts =
        database_.call("orders", {users.close(), amounts.close(), keys.close(), hashes.close()});
    if (receipts.size() != batch_size) throw std::runtime_error("a batch lost receipts");
    int row = 0;
    for (const Order& order : orders) call.count(order, receipts.text(row++, 0) == "ok");
    return call;
  }

 private:
  Connection database_;
};

}  // namespace

Design plpgsql_function() {
  return separate_clients("plpgsql", Schema::plain, [](const std::string& conninfo) {
    return std::make_unique<SingleBuyer>(conninfo,
                                         "SELECT status, id, balance FROM plain_order($1::text, $2, $3, $4)");
  });
}

Design purse_single() {
  return separate_clients("purse", Schema::purse, [](const std::string& conninfo) {
    return std::make_unique<SingleBuyer>(conninfo,
                                         "SELECT status, id, balance FROM place_order($1::text, $2, $3, $4)");
  });
}

// Wallets are taken in order, or two batches would deadlock.
Design plpgsql_batches() {
  return separate_clients("plpgsql_batches", Schema::plain, [](const std::string& conninfo) {
    return std::make_unique<BatchBuyer>(
        conninfo,
        "SELECT status, id, balance FROM (SELECT * FROM unnest($1::text[], $2::bigint[], $3::text[], "
        "$4::text[]) WITH ORDINALITY AS o (u, a, k, h, n) ORDER BY u COLLATE \"C\") o, plain_order(u, a, k, "
        "h) "
        "ORDER BY n");
  });
}

Design purse_batches() {
  return separate_clients("batches", Schema::purse, [](const std::string& conninfo) {
    return std::make_unique<BatchBuyer>(
        conninfo,
        "SELECT status, id, balance FROM place_orders($1::text[], $2::bigint[], $3::text[], $4::text[])");
  });
}

}  // namespace bench
