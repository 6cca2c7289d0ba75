// The store for tables that are as shipped; see store.h.
#pragma once

#include "storage/catalog.h"
#include "storage/store.h"

namespace purse::pg {

Store& open_direct_store(const Catalog& catalog);

}  // namespace purse::pg
