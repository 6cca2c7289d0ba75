// See measure.h.
#include "driver/measure.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
#include <future>
#include <numeric>
#include <stdexcept>

namespace bench {
namespace {

using IsLast = std::function<bool(const Call&)>;

std::deque<Call> run_buyer(Buyer& buyer, OrderSource source, const IsLast& is_last) {
  std::deque<Call> calls;
  do {
    calls.push_back(buyer.buy(source));
    calls.back().ended = Clock::now();
  } while (!is_last(calls.back()));
  for (const Call& call : buyer.finish()) calls.push_back(call);
  return calls;
}

std::vector<Call> run_buyers(const Buyers& buyers, const Load& load, const IsLast& is_last) {
  std::vector<std::future<std::deque<Call>>> threads;
  for (const auto& buyer : buyers) {
    const OrderSource source(load, static_cast<int>(threads.size()));
    threads.push_back(std::async(std::launch::async, run_buyer, std::ref(*buyer), source, is_last));
  }
  for (const auto& thread : threads) thread.wait();
  std::vector<Call> calls;
  for (auto& thread : threads) {
    for (const Call& call : thread.get()) calls.push_back(call);
  }
  return calls;
}

Clock::time_point after(Clock::time_point start, double seconds) {
  return start + std::chrono::round<Clock::duration>(std::chrono::duration<double>(seconds));
}

}  // namespace

Measurement measure(const Buyers& buyers, const Load& load, double warm_up, double seconds) {
  const Clock::time_point opens = after(Clock::now(), warm_up);
  const Clock::time_point closes = after(opens, seconds);
  const IsLast is_last = [closes](const Call& call) { return call.ended >= closes; };

  Measurement result;
  std::vector<double> latencies;
  for (const Call& call : run_buyers(buyers, load, is_last)) {
    result.acknowledged += call.sales;
    if (call.ended < opens) continue;
    if (call.ended < closes) result.rate += static_cast<double>(call.sales.orders) / seconds;
    result.tried += call.sales.orders + call.failed;
    result.failed += call.failed;
    if (call.saw_hot) {
      ++result.tried_when_hot;
      result.failed_when_hot += call.failed;
    }
    if (call.attempts > 1) ++result.retried;
    if (call.attempts <= 2 && call.failed == 0) ++result.within_one_retry;
    latencies.push_back(std::chrono::duration<double, std::milli>(call.ended - call.began).count());
  }

  // Not empty: every buyer's last call ends after the window.
  const auto calls = static_cast<double>(latencies.size());
  std::sort(latencies.begin(), latencies.end());
  result.retried /= calls;
  result.within_one_retry /= calls;
  result.mean_ms = std::accumulate(latencies.begin(), latencies.end(), 0.0) / calls;
  result.p50_ms = latencies[latencies.size() / 2];
  result.p99_ms = latencies[latencies.size() * 99 / 100];
  return result;
}

Sales fill(const Buyers& buyers, const Load& load, std::int64_t orders) {
  std::atomic<std::int64_t> left{orders};
  const IsLast is_last = [&left](const Call& call) {
    if (call.sales.orders == 0) throw std::runtime_error("a whole call failed during the fill");
    return (left -= call.sales.orders) <= 0;
  };
  Sales sales;
  for (const Call& call : run_buyers(buyers, load, is_last)) sales += call.sales;
  return sales;
}

}  // namespace bench
