// Runs each call as a transaction of its own, under the retry policy.
#include <algorithm>
#include <purse/client.hpp>

#include "conninfo.hpp"
#include "runtime.hpp"

namespace purse {
namespace {

using detail::Loan;
using detail::Progress;
using detail::Setback;

bool is_final(const Receipt& receipt) {
  return receipt.status != Status::busy && receipt.status != Status::batch_aborted;
}

// A batch is sent again whole. Members that an earlier attempt settled keep that receipt, not its replay.
void merge(std::vector<Receipt>& kept, std::vector<Receipt> latest) {
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (is_final(kept[i])) latest.at(i) = kept[i];
  }
  kept = std::move(latest);
}

std::optional<Setback> find_busy(const std::vector<Receipt>& receipts) {
  std::optional<Setback> setback;
  for (const Receipt& receipt : receipts) {
    if (receipt.status == Status::busy && (!setback || receipt.retry_after > setback->retry_after)) {
      setback = Setback{RetryReason::busy, receipt.retry_after};
    }
  }
  return setback;
}

}  // namespace

Client::Client(const std::string& conninfo, const Options& options) {
  if (options.pool_size < 1) throw InvalidArgument("pool_size must be at least 1");
  runtime_ = std::make_unique<detail::Runtime>(detail::complete_conninfo(conninfo), options);
}

Client::~Client() = default;

pqxx::result Client::rows(const detail::Call& call) {
  pqxx::result result;
  runtime_->retrier.persist(call.idem_key, [&](Progress& progress) {
    result = Loan(runtime_->pool, progress.deadline).run(call);
    return std::nullopt;
  });
  return result;
}

std::vector<Receipt> Client::receipts(const detail::Call& call) {
  std::vector<Receipt> receipts;
  try {
    runtime_->retrier.persist(call.idem_key, [&](Progress& progress) {
      const pqxx::result result = Loan(runtime_->pool, progress.deadline).run(call);
      merge(receipts, detail::to_receipts(result));
      return find_busy(receipts);
    });
  } catch (const Error&) {
    // An Error would say that nothing was written, but part of this batch was. The rest stays busy.
    if (std::none_of(receipts.begin(), receipts.end(), is_final)) throw;
  }
  return receipts;
}

void Client::maintain() { rows({"CALL purse.maintain()", {}, detail::Effect::writes}); }

Counters Client::counters() const { return runtime_->retrier.counters(); }

}  // namespace purse
