// The spread rate with 10 million entries stored against 1 million, and the time that the reports
// take on the 10 million.
//
// These books are too large to copy for each run, so the rounds share them: the totals are checked
// after every run, and each wallet after the last.
#include <algorithm>

#include "driver/rounds.h"
#include "sections/sections.h"

namespace bench {
namespace {

constexpr Effort effort{5, 1.5, 0.3};

// Adds `orders` entries through place_orders, and returns the size of the journal.
std::int64_t grow(Books& books, std::int64_t orders) {
  constexpr std::int64_t step = 1'000'000;
  const Buyers buyers = purse_batches().connect(books.conninfo(), 2);
  // Batches on wallets of their own do not wait for each other.
  const Load halves{"halves", Load::Shape::apart, wallet_count / 2};
  Sales sales;
  while (sales.orders < orders) {
    sales += fill(buyers, halves, std::min(step, orders - sales.orders));
    show_progress("growth: stored " + std::to_string(sales.orders) + " of " + std::to_string(orders) +
                  " orders");
  }
  books.connect().run("VACUUM (ANALYZE)");  // or autovacuum would, in the middle of a run
  books.check_totals(sales);
  return wallet_count + sales.orders;
}

Case spread_case(const Options& options, const std::string& name, Books& books, std::int64_t entries) {
  return {name, effort.rounds, [&options, &books, entries] {
            Figures figures = run_trial(options, {purse_single(), spread(), 32, Disk::local, effort}, books);
            figures["entries"] = entries;
            return figures;
          }};
}

void time_report(Results& results, const std::string& name, const std::function<void()>& report) {
  const Clock::time_point start = Clock::now();
  report();
  const Figures figures{{"case", name}, {"elapsed", seconds_since(start)}};
  results.write("growth", figures);
  show_progress("growth " + figures.dump());
}

}  // namespace

void run_growth(const Options& options, Results& results) {
  Books small(options.server, Schema::purse);
  Books large(options.server, Schema::purse);
  const std::int64_t large_entries = grow(large, options.scaled(10'000'000 - wallet_count));
  const std::int64_t small_entries = grow(small, options.scaled(1'000'000 - wallet_count));
  run_rounds(options, results, "growth",
             {spread_case(options, "small", small, small_entries),
              spread_case(options, "large", large, large_entries)});
  small.audit();
  time_report(results, "reconcile", [&large] { large.audit(); });
  time_report(results, "settlement", [&large] {
    large.connect().run("SELECT * FROM purse.settlement(current_date - 30, current_date + 1)");
  });
}

}  // namespace bench
