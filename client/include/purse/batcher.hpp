// Gathers single orders from any number of threads into place_orders calls.
#pragma once

#include <cstddef>
#include <future>
#include <memory>
#include <purse/client.hpp>
#include <purse/types.hpp>

namespace purse {

struct BatcherOptions {
  std::size_t max_batch = 1'000;    // at most 10,000
  std::size_t max_queued = 10'000;  // orders waiting to be sent; as many again may await a retry
  std::size_t senders = 2;          // batches in flight; a user's orders all go through one
};

// Never waits for a batch to fill: it sends what arrived while the last batch was in flight.
class Batcher {
 public:
  // Uses the client's pool, retry policy, hook and counters. The client must outlive it.
  explicit Batcher(Client& client, BatcherOptions options = {});
  Batcher(const Batcher&) = delete;
  Batcher& operator=(const Batcher&) = delete;

  // Waits until every submitted order has its outcome.
  ~Batcher();

  // The future yields what Client::place_order would return or throw, within the same deadline.
  // Blocks while the queue is full; if it stays full, the future throws Contended.
  std::future<Receipt> submit(Order order);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace purse
