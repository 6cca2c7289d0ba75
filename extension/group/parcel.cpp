#include "group/parcel.h"

namespace purse::pg {
namespace {

template <typename AnyRequest>
auto texts_of(AnyRequest& request) {
  return std::array{&request.wallet.user_id, &request.wallet.asset, &request.idem_key,
                    &request.body_hash,      &request.order_ref,    &request.category};
}

std::size_t details_size(const Request& request) {
  return request.details == nullptr ? 0 : VARSIZE(request.details);
}

}  // namespace

bool Parcel::fits(const Request& request) {
  std::size_t size = details_size(request);
  for (const std::string_view* text : texts_of(request)) size += text->size();
  if (const AllowanceTerms* terms = request.allowance)
    size += terms->name.size() + terms->schedule.time_zone.size();
  return size <= kBytes;
}

void Parcel::pack(const Request& request) {
  request_ = request;
  char* next = std::copy_n(static_cast<const char*>(request.details), details_size(request), bytes_.data());
  if (request.details != nullptr) request_.details = bytes_.data();
  const auto take_in = [&](std::string_view& text) {
    text = {next, text.copy(next, text.size())};
    next += text.size();
  };
  for (std::string_view* text : texts_of(request_)) take_in(*text);
  if (request.allowance == nullptr) return;
  allowance_ = *request.allowance;
  request_.allowance = &allowance_;
  take_in(allowance_.name);
  take_in(allowance_.schedule.time_zone);
}

}  // namespace purse::pg
