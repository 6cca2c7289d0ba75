// The ways to place an order that the benchmark compares.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "driver/books.h"
#include "driver/measure.h"

namespace bench {

struct Design {
  std::string name;
  Schema schema = Schema::plain;
  std::function<Buyers(const std::string& conninfo, int clients)> connect;
};

// A design whose clients share nothing.
inline Design separate_clients(
    const std::string& name, Schema schema,
    const std::function<std::unique_ptr<Buyer>(const std::string& conninfo)>& connect) {
  return {name, schema, [connect](const std::string& conninfo, int clients) {
            Buyers buyers(static_cast<std::size_t>(clients));
            for (auto& buyer : buyers) buyer = connect(conninfo);
            return buyers;
          }};
}

// Of a batch.
constexpr std::size_t batch_size = 1000;

// Logic in the application, on the tables of baseline.sql: application.cpp.
Design app_transaction();
Design redis_lock(int redis_port);
Design version_column();

// One prepared call of a function in the database: functions.cpp.
Design plpgsql_function();
Design plpgsql_batches();
Design purse_single();
Design purse_batches();

// What a shop adds to that: shop.cpp.
Design purse_with_details();
Design purse_holds();
Design plpgsql_in_transaction();
Design purse_in_transaction();
Design plpgsql_in_statement();
Design purse_in_statement();
Design purse_with_fee();
Design always_flushing_late(const Design& design);
Design beside_old_snapshot(const Design& design);

// Through the C++ client: client.cpp.
Design purse_lease();

}  // namespace bench
