// The store for tables that Citus has sharded; see storage/store.h.
#pragma once

#include "storage/catalog.h"
#include "storage/store.h"

namespace purse::pg {

Store& open_sharded_store(const Catalog& catalog);

}  // namespace purse::pg
