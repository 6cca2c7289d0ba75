// The designs that go through pg_purse's C++ client: the Batcher, a lease, and read-decide-order.
#include <deque>
#include <future>
#include <pqxx/pqxx>
#include <purse/purse.hpp>
#include <set>

#include "designs/design.h"
#include "designs/statements.h"

namespace bench {
namespace {

purse::Options client_options(int pool_size) {
  purse::Options options;
  options.pool_size = static_cast<std::size_t>(pool_size);
  options.prepare_statements = true;
  return options;
}

// Submits an order for each answer, so that batch_size are always in flight.
class BatcherBuyer : public Buyer {
 public:
  explicit BatcherBuyer(const std::string& conninfo)
      : client_(conninfo, client_options(4)), batcher_(client_) {}

  Call buy(OrderSource& source) override {
    while (in_flight_.size() < batch_size) {
      Pending& pending = in_flight_.emplace_back();
      const Order& order = pending.order = source.next();
      pending.receipt = batcher_.submit({order.user, order.amount, order.key, order.hash});
    }
    return await_oldest();
  }

  std::vector<Call> finish() override {
    std::vector<Call> calls;
    while (!in_flight_.empty()) {
      calls.push_back(await_oldest());
      calls.back().ended = Clock::now();
    }
    return calls;
  }

 private:
  struct Pending {
    Call call;
    Order order;
    std::future<purse::Receipt> receipt;
  };

  Call await_oldest() {
    Pending oldest = std::move(in_flight_.front());
    in_flight_.pop_front();
    oldest.call.count(oldest.order, oldest.receipt.get().status == purse::Status::ok);
    return oldest.call;
  }

  purse::Client client_;
  purse::Batcher batcher_;
  std::deque<Pending> in_flight_;
};

// Design 2's transaction, with a lease in place of the Redis lock, on the same terms.
class LeaseBuyer : public Buyer {
 public:
  explicit LeaseBuyer(const std::string& conninfo) : client_(conninfo, client_options(2)) {}

  Call buy(OrderSource& source) override {
    Call call;
    const Order order = source.next();
    try {
      client_.with_lease({order.user}, {}, [&](purse::Lease& lease) { pay(lease.sql(), order); });
      call.count(order, true);
    } catch (const purse::Contended&) {
      call.count(order, false);
    } catch (const purse::LeaseLost&) {
      call.count(order, false);
    }
    return call;
  }

 private:
  // The connections belong to the client's pool, so statements are prepared in SQL.
  void pay(pqxx::transaction_base& sql, const Order& order) {
    if (prepared_.insert(sql.conn().backendpid()).second) {
      sql.exec(std::string("PREPARE debit AS ") + debit_sql + "; PREPARE record AS " + record_sql);
    }
    const std::string payment = sql.quote(order.user) + ", " + std::to_string(order.amount);
    const pqxx::row debited = sql.exec1("EXECUTE debit(" + payment + ")");
    sql.exec1("EXECUTE record(" + payment + ", " + debited[0].c_str() + ", " + sql.quote(order.key) + ", " +
              sql.quote(order.hash) + ")");
  }

  purse::Client client_;
  std::set<int> prepared_;
};

class DecidingBuyer : public Buyer {
 public:
  DecidingBuyer(std::shared_ptr<purse::Client> client, purse::Strategy strategy)
      : client_(std::move(client)), strategy_(strategy) {}

  Call buy(OrderSource& source) override {
    Call call;
    call.attempts = 0;
    const Order order = source.next();
    const auto decide = [&](const purse::Wallet& wallet) -> std::optional<purse::Decision> {
      ++call.attempts;
      call.saw_hot = call.saw_hot || wallet.hot;
      if (wallet.available < order.amount) return std::nullopt;
      return purse::Decision{order.amount};
    };
    const std::optional<purse::Receipt> receipt =
        client_->decide_order({order.user, order.key, order.hash}, decide, strategy_);
    call.count(order, receipt && receipt->status == purse::Status::ok);
    return call;
  }

 private:
  std::shared_ptr<purse::Client> client_;
  purse::Strategy strategy_;
};

// The threads of one application, which share a Client.
Design deciding(const std::string& name, purse::Strategy strategy) {
  return {name, Schema::purse, [strategy](const std::string& conninfo, int clients) {
            const auto client = std::make_shared<purse::Client>(conninfo, client_options(clients));
            Buyers buyers(static_cast<std::size_t>(clients));
            for (auto& buyer : buyers) buyer = std::make_unique<DecidingBuyer>(client, strategy);
            return buyers;
          }};
}

}  // namespace

Design purse_batcher() {
  return separate_clients("batcher", Schema::purse, [](const std::string& conninfo) {
    return std::make_unique<BatcherBuyer>(conninfo);
  });
}

Design purse_lease() {
  return separate_clients("lease", Schema::plain,
                          [](const std::string& conninfo) { return std::make_unique<LeaseBuyer>(conninfo); });
}

Design optimistic_strategy() { return deciding("optimistic", purse::Strategy::optimistic); }
Design serialised_strategy() { return deciding("serialised", purse::Strategy::serialised); }
Design automatic_strategy() { return deciding("automatic", purse::Strategy::automatic); }

}  // namespace bench
