// A request on one wallet, with its own copy of all that it borrows, so that another backend can read it.
#pragma once

#include "server/server.h"

namespace purse::pg {

class Parcel {
 public:
  // The request must have no payee.
  static bool fits(const Request& request);

  void pack(const Request& request);
  const Request& request() const { return request_; }

 private:
  static constexpr std::size_t kBytes = 4096;

  Request request_;
  AllowanceTerms allowance_;
  alignas(MAXIMUM_ALIGNOF) std::array<char, kBytes> bytes_;
};

}  // namespace purse::pg
