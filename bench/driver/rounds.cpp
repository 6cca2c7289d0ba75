// See rounds.h.
#include "driver/rounds.h"

#include <algorithm>
#include <cmath>
#include <future>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <thread>
#include <utility>

namespace bench {
namespace {

struct Bytes {
  std::int64_t wal;
  std::int64_t disk;
};

// A contended table grows by up to 4 MB of empty pages at once, which would swamp a short run's
// orders. Those pages are not counted.
Bytes bytes_written(Connection& database) {
  const Rows rows = database.run(
      "SELECT pg_current_wal_insert_lsn() - '0/0', sum(pg_total_relation_size(relid) - 8192 * "
      "(SELECT count(*) FROM pg_freespace(relid) WHERE avail > 8100)) FROM pg_stat_user_tables");
  return {rows.number(0, 0), rows.number(0, 1)};
}

double rounded(double value) { return std::round(value * 10'000) / 10'000; }

Figures figures_of(const Measurement& run, const Bytes& before, const Bytes& after) {
  const std::int64_t orders = run.acknowledged.orders;
  if (orders == 0) throw std::runtime_error("no order reached the books");
  return {{"rate", std::llround(run.rate)},
          {"p50_ms", rounded(run.p50_ms)},
          {"p99_ms", rounded(run.p99_ms)},
          {"tried", run.tried},
          {"failed", run.failed},
          {"wal_bytes", (after.wal - before.wal) / orders},
          {"disk_bytes", (after.disk - before.disk) / orders}};
}

std::string summary(const Figures& figures) {
  std::ostringstream text;
  text << std::setw(7) << figures["rate"].get<std::int64_t>() << "/s  p99 " << std::fixed
       << std::setprecision(2) << figures["p99_ms"].get<double>() << " ms";
  if (figures["failed"] != 0) text << "  " << figures["failed"] << " failed";
  return text.str();
}

struct Run {
  const Case* of;
  int round;
};

std::vector<Run> schedule(const Options& options, const std::vector<Case>& cases) {
  std::vector<Run> runs;
  for (int round = 1;; ++round) {
    std::vector<Run> due;
    for (const Case& each : cases) {
      if (round > options.rounds.value_or(each.rounds)) continue;
      if (std::regex_search(each.name, options.cases)) due.push_back({&each, round});
    }
    if (due.empty()) return runs;
    if (round % 2 == 0) std::reverse(due.begin(), due.end());
    runs.insert(runs.end(), due.begin(), due.end());
  }
}

std::string case_name(const Trial& trial) {
  return trial.design.name + "/" + trial.load.name + "/" + std::to_string(trial.clients) + "/" +
         name_of(trial.disk);
}

// One timed run on `books`, and the check of their totals.
Figures run_trial(const Options& options, const Trial& trial, const Books& books) {
  Connection database = books.connect();
  const Buyers buyers = trial.design.connect(books.conninfo(), trial.clients);
  const Bytes before = bytes_written(database);
  use_disk(options, trial.disk);
  const double seconds = options.seconds.value_or(trial.effort.seconds);
  auto checkpoint = std::async(std::launch::async, [&] {
    if (!trial.effort.with_checkpoint) return;
    std::this_thread::sleep_for(std::chrono::duration<double>(trial.effort.warm_up + seconds / 3));
    database.run("CHECKPOINT");
  });
  const Measurement run = measure(buyers, trial.load, trial.effort.warm_up, seconds);
  checkpoint.get();
  use_disk(options, Disk::local);
  const Bytes after = bytes_written(database);
  books.check_totals(run.acknowledged);

  Figures figures{{"design", trial.design.name},
                  {"load", trial.load.name},
                  {"wallets", trial.load.wallets},
                  {"clients", trial.clients},
                  {"disk", name_of(trial.disk)},
                  {"seconds", seconds},
                  {"checkpoint", trial.effort.with_checkpoint}};
  figures.update(figures_of(run, before, after));
  return figures;
}

}  // namespace

Case trial_case(const Options& options, const std::string& server, const Trial& trial) {
  return {case_name(trial), trial.effort.rounds, [&options, server, trial, audited = false]() mutable {
            const Books books(server, trial.design.schema);
            Figures figures = run_trial(options, trial, books);
            if (!std::exchange(audited, true) || trial.effort.audits_each_round) books.audit();
            return figures;
          }};
}

void run_rounds(const Options& options, Results& results, const std::string& section,
                const std::vector<Case>& cases) {
  const std::vector<Run> runs = schedule(options, cases);
  int done = 0;
  for (const Run& run : runs) {
    Figures line{{"case", run.of->name}, {"round", run.round}};
    Figures figures;
    try {
      figures = run.of->run();
    } catch (const std::exception& error) {
      throw std::runtime_error(run.of->name + ": " + error.what());
    }
    line.update(figures);
    results.write(section, line);

    std::ostringstream text;
    text << section << ' ' << std::setw(3) << ++done << '/' << runs.size() << "  " << std::left
         << std::setw(34) << run.of->name << summary(figures);
    show_progress(text.str());
  }
}

void show_progress(const std::string& text) {
  static const Clock::time_point start = Clock::now();
  const auto elapsed = static_cast<int>(seconds_since(start));
  std::cerr << std::setfill('0') << std::setw(2) << elapsed / 60 << ':' << std::setw(2) << elapsed % 60
            << "  " << text << '\n';
}

}  // namespace bench
