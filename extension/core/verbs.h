// The rules of the verbs.
#pragma once

#include "core/book.h"

namespace purse::core {

// Decides the requests in their order, one receipt each. The book's entries point into `requests`.
// After a refusal the book is half changed and must not be stored.
std::optional<Refusal> decide(Book& book, const Vector<Request>& requests, bool all_or_nothing,
                              Vector<Receipt>& receipts);

}  // namespace purse::core
