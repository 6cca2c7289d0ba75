// The one place that chooses how the tables are reached.
#pragma once

#include "storage/store.h"

namespace purse::pg {

enum class Access : std::uint8_t { read, write };

// Locks the tables until the transaction ends.
Store& open_store(Access access);

}  // namespace purse::pg
