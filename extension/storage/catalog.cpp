#include "storage/catalog.h"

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

Catalog catalog;
uint64 changes = 1;

void on_table_change(Datum /*unused*/, Oid changed) {
  const auto is_it = [&](const Descriptor* table) { return table->oid() == changed; };
  if (changed == InvalidOid || std::any_of(kTables.begin(), kTables.end(), is_it)) ++changes;
}

Value oid_value(const Descriptor& table) { return {OIDOID, ObjectIdGetDatum(table.oid()), false}; }

Value all_tables() {
  std::array<Datum, kTables.size()> oids{};
  std::transform(kTables.begin(), kTables.end(), oids.begin(),
                 [](const Descriptor* t) { return oid_value(*t).datum; });
  return array_value(OIDOID, oids.data(), oids.size());
}

bool is_sharded() {
  static Statement distributed{"SELECT 1 FROM pg_dist_partition WHERE logicalrelid::oid = $1"};
  return OidIsValid(get_extension_oid("citus", true)) &&
         run(distributed, {oid_value(WalletTable::table)}, Sees::latest).count > 0;
}

bool allows_on_conflict() {
  static Statement obstacles{
      "SELECT 1 FROM pg_rewrite WHERE ev_class IN ($1, $2)"
      " UNION ALL SELECT 1 FROM pg_index WHERE indrelid = $1 AND NOT indimmediate"};
  return run(obstacles, {oid_value(WalletTable::table), oid_value(EntryTable::table)}, Sees::latest).count ==
         0;
}

bool has_index_expressions() {
  static Statement find{
      "SELECT 1 FROM pg_index WHERE indrelid IN ($1, $2)"
      " AND (indexprs IS NOT NULL OR pg_get_expr(indpred, indrelid) !~ '^[(][a-z_]+ IS NOT NULL[)]$')"};
  return run(find, {oid_value(WalletTable::table), oid_value(EntryTable::table)}, Sees::latest).count > 0;
}

// An index's definition from its method on, without storage parameters: "btree (user_id, asset)".
#define INDEX_SHAPE \
  "replace(split_part(split_part(pg_get_indexdef(indexrelid), ' USING ', -1), ' WITH (', 1), '\"', '')"

// The table's valid, immediate unique index of one of these shapes; the first if it has both. Without one, a
// wallet could be opened or a key spent twice.
Oid require_key(const Descriptor& table, const char* shape, const char* other_shape) {
  static Statement find{"SELECT indexrelid FROM (SELECT *, " INDEX_SHAPE
                        " AS shape FROM pg_index WHERE indrelid = $1) i"
                        " WHERE indisunique AND indimmediate AND indisvalid"
                        " AND (starts_with(shape, $2) OR starts_with(shape, $3)) AND indpred IS NULL"
                        " ORDER BY shape = $2 DESC"};
  const Result found =
      run(find, {oid_value(table), text_value(shape), text_value(other_shape)}, Sees::latest);
  if (found.count > 0) return DatumGetObjectId(found.values[0]);
  ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
          errmsg("purse.%s has lost its unique index", table.name()),
          errdetail("It needs one that is valid and not deferrable, USING %s.", shape));
  pg_unreachable();
}

Oid shipped_key_of(const Descriptor* table) {
  static Statement find{
      "SELECT indexrelid FROM pg_index WHERE indrelid = $1 AND indisprimary AND " INDEX_SHAPE
      " = $2 AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = $1 AND (indisexclusion OR NOT "
      "indimmediate))"};
  const bool has_all = table->existing() == (uint64{1} << table->columns().count) - 1;
  if (!has_all || table->foreign_column() != nullptr) return InvalidOid;
  const Result found =
      run(find, {oid_value(*table), text_value(table->expand("btree ({key_names})"))}, Sees::latest);
  return found.count == 0 ? InvalidOid : DatumGetObjectId(found.values[0]);
}

// Direct access does what the executor would only for purse.wallet and purse.entry as we ship them, with any
// index that refuses no row. On the other tables, a rule or trigger could write what the late flush must not.
// Bits 4, 8 and 16 of tgtype are INSERT, DELETE and UPDATE; the verbs only insert into purse.entry.
const char* what_needs_sql() {
  static Statement unknown{
      "SELECT format('purse.%I has %s', relname, what) FROM pg_class c, LATERAL ("
      "  SELECT format('the rule %I', rulename) FROM pg_rewrite WHERE ev_class = c.oid"
      "  UNION ALL SELECT format('the trigger %I', tgname) FROM pg_trigger"
      "   WHERE tgrelid = c.oid AND tgtype & CASE c.oid WHEN $3 THEN 4 ELSE 28 END <> 0"
      "  UNION ALL SELECT 'a parent or a child' FROM pg_inherits WHERE c.oid IN (inhrelid, inhparent)"
      "  UNION ALL SELECT 'row security' WHERE relrowsecurity"
      "  UNION ALL SELECT 'another kind of storage'"
      "   WHERE relkind <> 'r' OR relam <> (SELECT oid FROM pg_am WHERE amname = 'heap')"
      "  UNION ALL SELECT format('the constraint %I', conname) FROM pg_constraint"
      "   WHERE conrelid = c.oid AND c.oid IN ($2, $3) AND contype NOT IN ('p', 'u', 'n', 't')"
      "   AND NOT (c.oid = $2 AND contype = 'c' AND replace(pg_get_expr(conbin, conrelid), '\"', '') IN ("
      "    '((0 <= held) AND (held <= balance))',"
      "    '((0 <= held) AND (held <= (balance + COALESCE(purse_shortfall, (0)::bigint))))'))"
      "  UNION ALL SELECT format('another default for %I', attname)"
      "   FROM pg_attribute JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum"
      "   WHERE attrelid = c.oid AND c.oid = $2 AND pg_get_expr(adbin, adrelid) NOT IN ('0', 'false')"
      "  UNION ALL SELECT format('the unique index %s', indexrelid::regclass) FROM pg_index"
      "   WHERE indrelid = c.oid AND c.oid IN ($2, $3) AND indisunique"
      "   AND NOT (indimmediate AND indpred IS NULL AND " INDEX_SHAPE
      " = ANY (CASE c.oid WHEN $2"
      "    THEN ARRAY['btree (user_id, asset)']"
      "    ELSE ARRAY['btree (id, user_id)', 'btree (user_id, asset, version)', 'btree (idem_key)'] END))"
      ") AS found (what) WHERE c.oid = ANY ($1) LIMIT 1"};
  if (catalog.sharded) return "the tables are sharded";
  for (const Descriptor* table : {&WalletTable::table, &EntryTable::table}) {
    const char* column = table->foreign_column();
    if (column != nullptr)
      return psprintf("purse.%s has the column %s", table->name(), quote_identifier(column));
  }
  const Result found =
      run(unknown, {all_tables(), oid_value(WalletTable::table), oid_value(EntryTable::table)}, Sees::latest);
  return found.count == 0 ? "" : TextDatumGetCString(found.values[0]);
}

void inspect() {
  const uint64 generation = changes;
  for (Descriptor* table : kTables) table->bind();
  catalog.entry_id = find_relation("entry_id");
  catalog.wallet_key = require_key(WalletTable::table, "btree (user_id, asset)", "btree (asset, user_id)");
  require_key(EntryTable::table, "btree (idem_key)", "btree (idem_key, user_id)");
  std::transform(kTables.begin(), kTables.end(), catalog.shipped_keys.begin(), shipped_key_of);
  catalog.sharded = is_sharded();
  catalog.allows_on_conflict = allows_on_conflict();
  catalog.has_index_expressions = has_index_expressions();
  const char* reason = what_needs_sql();
  const int length = pg_mbcliplen(reason, static_cast<int>(strlen(reason)), catalog.needs_sql.size() - 1);
  strlcpy(catalog.needs_sql.data(), reason, length + 1);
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
