// What all verbs check first, and which rule then decides each.
#include "core/verbs.h"

#include <stdexcept>

#include "core/rules.h"

namespace purse::core {
namespace {

bool knows_credit(Book& book, const Request& request) {
  const std::string_view asset = book.source().asset_of_credit(request.wallet.user_id, *request.credit_id);
  return !asset.empty() && asset == request.wallet.asset;
}

// There is no default, so the compiler names a verb that is left out.
Receipt dispatch(Book& book, const Request& request, Wallet& wallet, Order* order) {
  // clang-format off
  switch (request.verb) {
    case Verb::place_order:     return place_order(book, request, wallet);
    case Verb::bill_usage:      return bill_usage(book, request, wallet);
    case Verb::refund_order:    return refund_order(book, request, wallet, *order);
    case Verb::hold_order:      return hold_order(book, request, wallet);
    case Verb::renew_hold:      return renew_hold(book, request, wallet, *order);
    case Verb::capture_order:   return capture_order(book, request, wallet, *order);
    case Verb::finish_order:    return finish_order(book, request, wallet, *order);
    case Verb::void_order:      return void_order(book, request, wallet, *order);
    case Verb::credit_wallet:   return credit_wallet(book, request, wallet);
    case Verb::grant_credit:    return grant_credit(book, request, wallet);
    case Verb::redate_credit:   return redate_credit(book, request, wallet);
    case Verb::redate_category: return redate_category(book, request, wallet);
    case Verb::revoke_credit:   return revoke_credit(book, request, wallet);
    case Verb::adjust_wallet:   return adjust_wallet(book, request, wallet);
    case Verb::set_allowance:   return set_allowance(book, request, wallet);
    case Verb::transfer_funds:  return transfer_funds(book, request, wallet);
    case Verb::pay_order:       return pay_order(book, request, wallet);
    case Verb::refund_payment:  return refund_payment(book, request, wallet, *order);
    case Verb::place_orders:
    case Verb::lock_wallet:
    case Verb::acquire_lease:   break;
  }
  // clang-format on
  throw std::logic_error("the verb has no rule");
}

Receipt apply(Book& book, const Request& request) {
  if (const auto answer = book.answer_from_key(request)) return *answer;
  if (const auto answer = book.answer_if_busy(request)) return *answer;

  Wallet* wallet = book.wallet(request.wallet);
  Order* order = nullptr;
  if (about(request.verb).finds == Finds::by_order) {
    if (wallet != nullptr) order = wallet->order(book.source(), *request.order_id);
    if (order == nullptr) return book.decline(request, Status::unknown_order);
  }
  if (request.credit_id && !knows_credit(book, request)) return book.decline(request, Status::unknown_credit);
  if (wallet == nullptr) return book.decline(request, Status::unknown_wallet);
  if (request.expected_version && *request.expected_version != wallet->version) {
    return book.decline(request, Status::stale_version);
  }
  return dispatch(book, request, *wallet, order);
}

// Tries the batch on a copy of the book, and keeps the copy only if every member is ok.
void apply_all_or_nothing(Book& book, const Vector<Request>& requests, Vector<Receipt>& receipts) {
  Book trial = book;
  for (const Request& request : requests) {
    receipts.push_back(apply(trial, request));
    if (receipts.back().status != Status::ok) break;
  }
  if (receipts.empty() || receipts.back().status == Status::ok) {
    book = std::move(trial);
    return;
  }

  const std::size_t failed = receipts.size() - 1;
  const Receipt failure = receipts.back();
  receipts.clear();
  for (const Request& request : requests) {
    const auto answer = book.answer_from_key(request);
    receipts.push_back(answer && answer->replayed ? *answer : bare_receipt(request, Status::batch_aborted));
  }
  const bool new_decline = about(failure.status).key == KeyIs::spent && !failure.replayed;
  receipts[failed] = new_decline ? book.decline(requests[failed], failure.status) : failure;
}

}  // namespace

std::optional<Refusal> decide(Book& book, const Vector<Request>& requests, bool all_or_nothing,
                              Vector<Receipt>& receipts) {
  receipts.clear();
  receipts.reserve(requests.size());
  try {
    if (all_or_nothing) {
      apply_all_or_nothing(book, requests, receipts);
    } else {
      for (const Request& request : requests) receipts.push_back(apply(book, request));
    }
  } catch (const Refused& refused) {
    return refused.why;
  }
  book.close();
  return std::nullopt;
}

}  // namespace purse::core
