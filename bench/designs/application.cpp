// Designs 1 to 3, whose logic is in the application: a transaction, the same under a Redis lock,
// and a version column.
#include "designs/design.h"
#include "designs/redis_lock.h"
#include "designs/statements.h"

namespace bench {
namespace {

using namespace std::chrono_literals;

class PlainTables {
 public:
  explicit PlainTables(const std::string& conninfo) : database_(conninfo) {
    database_.prepare("debit", debit_sql);
    database_.prepare("record", record_sql);
    database_.prepare("read", "SELECT balance, version FROM wallet WHERE user_id = $1");
    database_.prepare("debit_version",
                      "UPDATE wallet SET balance = balance - $2, version = version + 1 "
                      "WHERE user_id = $1 AND version = $3 RETURNING balance");
  }

  bool pay(const Order& order) {
    const std::string amount = std::to_string(order.amount);
    database_.run("BEGIN");
    return conclude(order, database_.call("debit", {order.user.c_str(), amount.c_str()}));
  }

  bool pay_if_unchanged(const Order& order) {
    const Rows wallet = database_.call("read", {order.user.c_str()});
    if (wallet.number(0, 0) < order.amount) return false;
    const std::string amount = std::to_string(order.amount);
    database_.run("BEGIN");
    return conclude(order, database_.call("debit_version",
                                          {order.user.c_str(), amount.c_str(), wallet.text(0, 1).data()}));
  }

 private:
  bool conclude(const Order& order, const Rows& debited) {
    const bool paid = debited.size() == 1 && record(order, debited.text(0, 0).data());
    database_.run(paid ? "COMMIT" : "ROLLBACK");
    return paid;
  }

  bool record(const Order& order, const char* balance) {
    const std::string amount = std::to_string(order.amount);
    const Rows inserted = database_.call(
        "record", {order.user.c_str(), amount.c_str(), balance, order.key.c_str(), order.hash.c_str()});
    return inserted.size() == 1;
  }

  Connection database_;
};

class TransactionBuyer : public Buyer {
 public:
  explicit TransactionBuyer(const std::string& conninfo) : tables_(conninfo) {}

  Call buy(OrderSource& source) override {
    Call call;
    const Order order = source.next();
    call.count(order, tables_.pay(order));
    return call;
  }

 private:
  PlainTables tables_;
};

class RedisBuyer : public Buyer {
 public:
  RedisBuyer(const std::string& conninfo, int redis_port) : tables_(conninfo), lock_(redis_port) {}

  Call buy(OrderSource& source) override {
    Call call;
    const Order order = source.next();
    const bool locked = lock_.acquire(order.user, order.key, source);
    call.count(order, locked && tables_.pay(order));
    if (locked) lock_.release(order.user, order.key);
    return call;
  }

 private:
  PlainTables tables_;
  RedisLock lock_;
};

class VersionBuyer : public Buyer {
 public:
  explicit VersionBuyer(const std::string& conninfo) : tables_(conninfo) {}

  Call buy(OrderSource& source) override {
    constexpr int most_retries = 3;
    Call call;
    const Order order = source.next();
    bool paid = tables_.pay_if_unchanged(order);
    for (int attempt = 1; !paid && attempt <= most_retries; ++attempt) {
      source.back_off(5ms * (1 << attempt));
      paid = tables_.pay_if_unchanged(order);
    }
    call.count(order, paid);
    return call;
  }

 private:
  PlainTables tables_;
};

}  // namespace

Design app_transaction() {
  return separate_clients("transaction", Schema::plain, [](const std::string& conninfo) {
    return std::make_unique<TransactionBuyer>(conninfo);
  });
}

Design redis_lock(int redis_port) {
  return separate_clients("redis", Schema::plain, [redis_port](const std::string& conninfo) {
    return std::make_unique<RedisBuyer>(conninfo, redis_port);
  });
}

Design version_column() {
  return separate_clients("version", Schema::plain, [](const std::string& conninfo) {
    return std::make_unique<VersionBuyer>(conninfo);
  });
}

}  // namespace bench
