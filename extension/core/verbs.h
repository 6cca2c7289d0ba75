// The way into the rules, which rules.h lists.
#pragma once

#include "core/book.h"

namespace purse::core {

// Decides the requests in their order, one receipt each, and closes the book. The book's entries point into
// `requests`. After a refusal the book is half changed and must not be stored.
std::optional<Refusal> decide(Book& book, const Vector<Request>& requests, bool all_or_nothing,
                              Vector<Receipt>& receipts);

}  // namespace purse::core
