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
//
// - A batch also ends at 4 MiB of details. It may take a quarter of the deadline, and an order with less than
//   that left is not sent.
// - An attempt waits at most 50 ms for a wallet, so the attempts can run out sooner than place_order's.
// - Orders for a locked wallet are retried separately, on one more connection. They delay only other retries,
//   by 50 ms for each batch of them. At most half of those that await a retry may be one user's; further ones
//   get their `busy` or error at once.
// - If another open transaction holds a key, the batch is halved until that order is alone, at 100 ms for
//   each halving.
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
