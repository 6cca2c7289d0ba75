#include "storage/catalog.h"

#include "storage/row_shape.h"
#include "storage/table_parts.h"

extern "C" {
#include "catalog/namespace.h"
#include "commands/extension.h"
#include "mb/pg_wchar.h"
#include "storage/lmgr.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
}

namespace purse::pg {
namespace {

constexpr const char* kVersion = "0.3.0";

Catalog catalog;
uint64 changes = 1;
uint64 version_checked_at = 0;

void on_table_change(Datum /*unused*/, Oid changed) {
  const auto is_it = [&](const Descriptor* table) { return table->oid() == changed; };
  if (changed == InvalidOid || std::any_of(kTables.begin(), kTables.end(), is_it)) ++changes;
}

void check_version() {
  static Statement installed{"SELECT extversion FROM pg_extension WHERE extname = 'pg_purse'"};
  const uint64 generation = changes;
  const Result result = run(installed, {}, Sees::latest);
  const std::string_view version = result.count == 0 ? "(none)" : result.row(0).text(0);
  if (version != kVersion) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("this database has pg_purse %.*s, and the loaded library is %s",
                   static_cast<int>(version.size()), version.data(), kVersion),
            errhint("Run ALTER EXTENSION pg_purse UPDATE. If the library is the older, install the new one "
                    "and restart the server."));
  }
  version_checked_at = generation;
}

bool is_sharded() {
  static Statement distributed{"SELECT 1 FROM pg_dist_partition WHERE logicalrelid::oid = $1"};
  const Value wallet{OIDOID, ObjectIdGetDatum(WalletTable::table.oid()), false};
  return OidIsValid(get_extension_oid("citus", true)) && run(distributed, {wallet}, Sees::latest).count > 0;
}

bool any_index(const TableParts& parts, bool IndexPart::*quality) {
  return std::any_of(parts.indexes.begin(), parts.indexes.end(),
                     [&](const IndexPart& index) { return index.*quality; });
}

// The table's valid index with one of these keys; the first if it has both. Without one, a wallet could be
// opened or a key spent twice.
Oid require_key(const Descriptor& table, const TableParts& parts, const char* key, const char* other_key) {
  Oid found = InvalidOid;
  for (const IndexPart& index : parts.indexes) {
    if (index.valid && index.is_just(key)) return index.oid;
    if (index.valid && (index.key == key || index.key == other_key)) found = index.oid;
  }
  if (OidIsValid(found)) return found;
  ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
          errmsg("purse.%s has lost its unique index", table.name()),
          errdetail("It needs one that is valid and not deferrable, USING btree (%s).", key));
  pg_unreachable();
}

Oid shipped_key_of(const Descriptor& table, const TableParts& parts) {
  if (table.foreign_column() != nullptr) return InvalidOid;
  if (any_index(parts, &IndexPart::excludes) || any_index(parts, &IndexPart::deferrable)) return InvalidOid;
  for (const IndexPart& index : parts.indexes) {
    if (index.primary && index.is_just(table.expand("{key_names}"))) return index.oid;
  }
  return InvalidOid;
}

const char* named(const char* what, const char* name) {
  return psprintf("%s %s", what, quote_identifier(name));
}

bool is_shipped(const Descriptor& table, const IndexPart& index) {
  if (&table == &WalletTable::table) return index.is_just("user_id, asset");
  return index.is_just("id, user_id") || index.is_just("user_id, asset, version") ||
         index.is_just("idem_key");
}

// Direct access does what the executor would only for purse.wallet and purse.entry as we ship them, with any
// index that refuses no row. On the other tables, a rule or trigger could write what the late flush must not.
const char* what_needs_sql(const Descriptor& table, const TableParts& parts) {
  const bool is_wallet = &table == &WalletTable::table;
  const bool is_entry = &table == &EntryTable::table;  // which the verbs only insert into
  if (parts.has_rules) return "a rule";
  if (parts.insert_trigger != nullptr) return named("the trigger", parts.insert_trigger);
  if (parts.other_trigger != nullptr && !is_entry) return named("the trigger", parts.other_trigger);
  if (parts.has_relatives) return "a parent or a child";
  if (parts.has_row_security) return "row security";
  if (!parts.is_heap) return "another kind of storage";
  if (!is_wallet && !is_entry) return nullptr;

  if (table.foreign_column() != nullptr) return named("the column", table.foreign_column());
  for (const char* name : parts.checks) {
    if (name != std::string_view(is_wallet ? "wallet_not_overdrawn" : "entry_within_funds")) {
      return named("the constraint", name);
    }
  }
  for (const auto& [column, sql] : parts.defaults) {
    if (is_wallet && sql != "0" && sql != "false") return named("another default for", column);
  }
  for (const IndexPart& index : parts.indexes) {
    if (index.excludes) return named("the constraint", get_rel_name(index.oid));
    if (index.unique && !is_shipped(table, index)) return named("the unique index", get_rel_name(index.oid));
  }
  return nullptr;
}

void inspect() {
  const uint64 generation = changes;
  check_version();
  forget_shapes();
  for (Descriptor* table : kTables) table->bind();
  catalog.entry_id = find_relation("entry_id");
  catalog.sharded = is_sharded();
  catalog.has_foreign_column = catalog.may_resolve_names = false;
  const char* reason = catalog.sharded ? "the tables are sharded" : "";
  std::array<const TableParts*, kTables.size()> parts{};
  for (std::size_t i = 0; i < kTables.size(); ++i) {
    const Descriptor& table = *kTables[i];
    parts[i] = &make<TableParts>(table);
    catalog.shipped_keys[i] = shipped_key_of(table, *parts[i]);
    catalog.has_foreign_column |= table.foreign_column() != nullptr;
    catalog.may_resolve_names |= parts[i]->may_resolve_names;
    const char* what = what_needs_sql(table, *parts[i]);
    if (what != nullptr && *reason == '\0') reason = psprintf("purse.%s has %s", table.name(), what);
  }
  const int length = pg_mbcliplen(reason, static_cast<int>(strlen(reason)), catalog.needs_sql.size() - 1);
  strlcpy(catalog.needs_sql.data(), reason, length + 1);

  const TableParts& wallet = *parts.at(place_of(WalletTable::table));
  const TableParts& entry = *parts.at(place_of(EntryTable::table));
  catalog.wallet_key = require_key(WalletTable::table, wallet, "user_id, asset", "asset, user_id");
  catalog.entry_key = require_key(EntryTable::table, entry, "idem_key", "idem_key, user_id");
  catalog.allows_on_conflict =
      !wallet.has_rules && !entry.has_rules && !any_index(wallet, &IndexPart::deferrable);
  catalog.generation = generation;
}

}  // namespace

Oid find_relation(const char* name) {
  const Oid table = get_relname_relid(name, get_namespace_oid("purse", false));
  if (!OidIsValid(table))
    ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE), errmsg("purse.%s does not exist", name));
  return table;
}

void watch_tables() { CacheRegisterRelcacheCallback(on_table_change, 0); }

// Every update replaces a trigger on purse.wallet, so it counts as a change, and so does its rollback.
void require_same_version() {
  if (version_checked_at != changes) check_version();
}

bool is_current(const Catalog& seen) { return seen.generation == changes; }

// Taking a lock delivers the news of any change that was made before it was granted.
const Catalog& lock_tables(LOCKMODE mode) {
  do {
    if (catalog.generation != changes) inspect();
    LockRelationOid(WalletTable::table.oid(), mode);
    if (mode == RowExclusiveLock) LockRelationOid(EntryTable::table.oid(), mode);
  } while (catalog.generation != changes);
  return catalog;
}

PURSE_FUNCTION(slow_path) {
  const Value reason = text_value(lock_tables(AccessShareLock).needs_sql.data());
  fcinfo->isnull = reason.null;
  return reason.datum;
}

}  // namespace purse::pg
