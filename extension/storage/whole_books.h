// Refuses books that have lost their journal, or all their wallets; see sql/api/lost_table.sql.
#pragma once

#include "storage/catalog.h"

namespace purse::pg {

// For a call that may write. `user_id` is any user that it names, or empty. Once the books are found whole,
// this costs nothing until a table changes.
void require_whole_books(const Catalog& catalog, std::string_view user_id);

}  // namespace purse::pg
