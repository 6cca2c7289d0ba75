// What a table has beside its columns. It is read from the server's caches: each backend's first call waits
// for it, and SQL on the catalogs takes several times as long.
#pragma once

#include "storage/descriptor.h"

namespace purse::pg {

struct IndexPart {
  Oid oid = InvalidOid;
  // "user_id, asset" for a unique B-tree on those columns that covers every row, compares as they do, and is
  // checked at once. Empty for any other index.
  std::string_view key;
  bool has_extras = false;  // INCLUDE, or NULLS NOT DISTINCT
  bool primary = false;
  bool valid = false;
  bool unique = false;
  bool excludes = false;
  bool deferrable = false;

  bool is_just(std::string_view columns) const { return key == columns && !has_extras; }
};

// A check or a column's default.
struct ExpressionPart {
  const char* name;
  std::string_view sql;  // without quotes around names; only for purse.wallet
};

struct TableParts {
  // A table that does not exist has none.
  explicit TableParts(const Descriptor& table);

  Vector<IndexPart> indexes{lend_memory()};
  Vector<const char*> checks{lend_memory()};
  Vector<ExpressionPart> defaults{lend_memory()};
  const char* insert_trigger = nullptr;
  const char* other_trigger = nullptr;  // on UPDATE or DELETE
  bool may_resolve_names = false;  // a check or an index calls a function that could depend on search_path
  bool has_rules = false;
  bool has_relatives = false;
  bool has_row_security = false;
  bool is_heap = true;
};

}  // namespace purse::pg
