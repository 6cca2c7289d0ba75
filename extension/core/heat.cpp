#include "core/heat.h"

#include <algorithm>

namespace purse::core {

bool Heat::record(Time now, std::uint32_t calls, std::uint32_t contended, double threshold) {
  const bool was_hot = hot(now);
  const Time passed = std::clamp<Time>(now / kSlice - last_call_ / kSlice, 0, kSlices);
  if (passed > 0) {
    std::copy_backward(slices_.begin(), slices_.end() - passed, slices_.end());
    std::fill_n(slices_.begin(), passed, Counts{});
  }
  // Callers read the clock before they queue for the record, so it may run a little backwards.
  if (now > last_call_ || last_call_ - now > kWindow) last_call_ = now;
  slices_[0].calls += calls;
  slices_[0].contended += contended;

  hot_ = was_hot ? rate(now) > threshold / 2 : recent(now).calls >= kFewestCalls && rate(now) > threshold;
  return hot_ && !was_hot;
}

double Heat::rate(Time now) const {
  const Counts counts = recent(now);
  return counts.calls == 0 ? 0 : static_cast<double>(counts.contended) / counts.calls;
}

Heat::Counts Heat::recent(Time now) const {
  const Time passed = std::max<Time>(now / kSlice - last_call_ / kSlice, 0);
  Counts sum;
  for (int i = 0; i + passed < kSlices; ++i) {
    sum.calls += slices_[i].calls;
    sum.contended += slices_[i].contended;
  }
  return sum;
}

std::int32_t retry_after_ms(int waiters, Duration waited) {
  const Duration advice = Duration{waiters} * 2 + waited / kMillisecond / 10;
  return static_cast<std::int32_t>(std::clamp<Duration>(advice, 10, 1000));
}

}  // namespace purse::core
