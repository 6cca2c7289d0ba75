// The one place that chooses how the tables are reached.
#pragma once

#include "storage/store.h"

namespace purse::pg {

enum class Access : std::uint8_t { read, write };

// Locks the tables until the transaction ends. A call that names users passes one, which can spare Citus a
// look at every worker.
Store& open_store(Access access, std::string_view user_id = {});

}  // namespace purse::pg
