// Reads the arrays of a batch or a payment, which run side by side.
#pragma once

#include "api/arguments.h"

namespace purse::pg {

class Array {
 public:
  // The first of a call's arrays.
  Array(const Argument& array, const ListKind& list) : Array(array, list, nullptr) {}
  // One that must be as long as the first. If it is NULL, so is each of its elements.
  Array(const Argument& array, const Array& first) : Array(array, first.list_, &first) {}

  int length() const { return elements_.count; }
  Oid type() const { return type_; }
  Argument operator[](int i) const {
    const bool null = elements_.count == 0 || elements_.nulls[i];
    return {name_, null ? 0 : elements_.values[i], null, &list_, i + 1};
  }

 private:
  Array(const Argument& array, const ListKind& list, const Array* first);

  const char* name_;
  const ListKind& list_;
  Oid type_ = InvalidOid;
  Elements elements_;
};

}  // namespace purse::pg
