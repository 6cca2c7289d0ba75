// See measure.h.
#include "driver/measure.h"

#include <algorithm>
#include <deque>
#include <future>

namespace bench {
namespace {

std::deque<Call> run_buyer(Buyer& buyer, OrderSource source, Clock::time_point closes) {
  std::deque<Call> calls;
  do {
    calls.push_back(buyer.buy(source));
    calls.back().ended = Clock::now();
  } while (calls.back().ended < closes);
  return calls;
}

std::vector<Call> run_buyers(const Buyers& buyers, const Load& load, Clock::time_point closes) {
  std::vector<std::future<std::deque<Call>>> threads;
  for (const auto& buyer : buyers) {
    threads.push_back(std::async(std::launch::async, run_buyer, std::ref(*buyer), OrderSource(load), closes));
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

  Measurement result;
  std::vector<double> latencies;
  for (const Call& call : run_buyers(buyers, load, closes)) {
    result.acknowledged += call.sales;
    if (call.ended < opens) continue;
    if (call.ended < closes) result.rate += static_cast<double>(call.sales.orders) / seconds;
    result.tried += call.sales.orders + call.failed;
    result.failed += call.failed;
    latencies.push_back(std::chrono::duration<double, std::milli>(call.ended - call.began).count());
  }

  // Not empty: every buyer's last call ends after the window.
  std::sort(latencies.begin(), latencies.end());
  result.p50_ms = latencies[latencies.size() / 2];
  result.p99_ms = latencies[latencies.size() * 99 / 100];
  return result;
}

}  // namespace bench
