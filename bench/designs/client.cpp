// The design that goes through pg_purse's C++ client: a lease.
#include <pqxx/pqxx>
#include <purse/purse.hpp>
#include <set>

#include "designs/design.h"
#include "designs/statements.h"

namespace bench {
namespace {

purse::Options client_options() {
  purse::Options options;
  options.pool_size = 2;
  options.prepare_statements = true;
  return options;
}

// Design 2's transaction, with a lease in place of the Redis lock, on the same terms.
class LeaseBuyer : public Buyer {
 public:
  explicit LeaseBuyer(const std::string& conninfo) : client_(conninfo, client_options()) {}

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

}  // namespace

Design purse_lease() {
  return separate_clients("lease", Schema::plain,
                          [](const std::string& conninfo) { return std::make_unique<LeaseBuyer>(conninfo); });
}

}  // namespace bench
