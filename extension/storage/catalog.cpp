#include "storage/catalog.h"

#include "server/sql.h"
#include "storage/columns.h"

extern "C" {
#include "access/table.h"
#include "catalog/namespace.h"
#include "commands/extension.h"
#include "storage/lmgr.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
}

namespace purse::pg {
namespace {

constexpr std::array kTableNames{"wallet",      "entry",     "consumer",    "event",
                                 "order_state", "order_ref", "later_credit"};

Tables tables;
std::array<Oid, kTableNames.size()> watched{};
uint64 changes = 1;

void on_table_change(Datum /*unused*/, Oid table) {
  if (table == InvalidOid || std::find(watched.begin(), watched.end(), table) != watched.end()) ++changes;
}

// Raises unless the table starts with the columns that the code reads. Returns whether it has no others.
bool check_columns(Oid table, const Oid* types, int count) {
  Relation relation = table_open(table, AccessShareLock);
  TupleDesc description = RelationGetDescr(relation);
  for (int i = 0; i < count; ++i) {
    if (i < description->natts && TupleDescAttr(description, i)->atttypid == types[i]) continue;
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("column %d of purse.%s is not what this pg_purse library expects", i + 1,
                   RelationGetRelationName(relation)),
            errhint("Run ALTER EXTENSION pg_purse UPDATE, or undo the change to the table."));
  }
  bool no_others = true;
  for (int i = count; i < description->natts; ++i)
    no_others = no_others && TupleDescAttr(description, i)->attisdropped;
  table_close(relation, AccessShareLock);
  return no_others;
}

bool is_sharded() {
  static Statement distributed{"SELECT 1 FROM pg_dist_partition WHERE logicalrelid::oid = $1"};
  return OidIsValid(get_extension_oid("citus", true)) &&
         run(distributed, {{OIDOID, ObjectIdGetDatum(tables.wallet), false}}, Sees::latest).count > 0;
}

// The verbs only insert into purse.entry, so its other triggers do not count. 4 is the INSERT bit of tgtype.
bool needs_sql() {
  static Statement additions{
      "SELECT 1 FROM pg_class c WHERE c.oid = ANY ($1) AND (c.relhasrules"
      " OR EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)"
      " OR EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND (indisexclusion OR NOT indimmediate))"
      " OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND (c.relname <> 'entry' OR tgtype & 4 <> "
      "0)))"};
  std::array<Datum, kTableNames.size()> oids{};
  std::transform(watched.begin(), watched.end(), oids.begin(), [](Oid oid) { return ObjectIdGetDatum(oid); });
  return run(additions, {array_value(OIDOID, oids.data(), oids.size())}, Sees::latest).count > 0;
}

bool has_only_our_expressions() {
  static Statement ours{
      "SELECT 1 WHERE ARRAY(SELECT pg_get_expr(conbin, conrelid) FROM pg_constraint"
      "  WHERE conrelid IN ($1, $2) AND contype = 'c') = ARRAY['((0 <= held) AND (held <= balance))']"
      " AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid IN ($1, $2)"
      "  AND (indexprs IS NOT NULL OR pg_get_expr(indpred, indrelid) !~ '^[(][a-z_]+ IS NOT NULL[)]$'))"};
  const auto oid = [](Oid table) { return Value{OIDOID, ObjectIdGetDatum(table), false}; };
  return run(ours, {oid(tables.wallet), oid(tables.entry)}, Sees::latest).count > 0;
}

void inspect() {
  const uint64 generation = changes;
  std::transform(kTableNames.begin(), kTableNames.end(), watched.begin(), find_relation);
  tables.wallet = watched[0];
  tables.entry = watched[1];
  tables.consumer = watched[2];
  tables.entry_id = find_relation("entry_id");
  const bool wallet_as_shipped = check_columns(tables.wallet, kWalletTypes.data(), kWalletTypes.size());
  const bool entry_as_shipped = check_columns(tables.entry, kEntryTypes.data(), kEntryTypes.size());
  tables.sharded = is_sharded();
  tables.plain = wallet_as_shipped && entry_as_shipped && !tables.sharded && !needs_sql();
  tables.only_our_expressions = has_only_our_expressions();
  tables.generation = generation;
}

}  // namespace

Oid find_relation(const char* name) {
  const Oid table = get_relname_relid(name, get_namespace_oid("purse", false));
  if (!OidIsValid(table))
    ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE), errmsg("purse.%s does not exist", name));
  return table;
}

void watch_tables() { CacheRegisterRelcacheCallback(on_table_change, 0); }

// Taking a lock delivers the news of any change that was made before it was granted.
Tables lock_tables(LOCKMODE mode) {
  do {
    if (tables.generation != changes) inspect();
    LockRelationOid(tables.wallet, mode);
    if (mode == RowExclusiveLock) {
      LockRelationOid(tables.entry, mode);
      LockRelationOid(tables.consumer, RowShareLock);
    }
  } while (tables.generation != changes);
  return tables;
}

}  // namespace purse::pg
