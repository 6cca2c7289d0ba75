#include "storage/table_parts.h"

#include "server/expressions.h"
#include "storage/tables.h"

extern "C" {
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_am_d.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_trigger.h"
#include "lib/stringinfo.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/ruleutils.h"
#include "utils/syscache.h"
#include "utils/typcache.h"
}

namespace purse::pg {
namespace {

template <typename T>
const T* index_field(HeapTuple row, AttrNumber field) {
  bool null = false;
  const Datum value = SysCacheGetAttr(INDEXRELID, row, field, &null);
  return null ? nullptr : reinterpret_cast<const T*>(DatumGetPointer(value));
}

std::string_view key_of(Relation table, HeapTuple row) {
  const auto* index = reinterpret_cast<Form_pg_index>(GETSTRUCT(row));
  StringInfoData key;
  initStringInfo(&key);
  for (int i = 0; i < index->indnkeyatts; ++i) {
    if (index->indkey.values[i] <= 0) return {};
    const FormData_pg_attribute* column = TupleDescAttr(RelationGetDescr(table), index->indkey.values[i] - 1);
    if (get_opclass_family(index_field<oidvector>(row, Anum_pg_index_indclass)->values[i]) !=
            lookup_type_cache(column->atttypid, TYPECACHE_BTREE_OPFAMILY)->btree_opf ||
        index_field<oidvector>(row, Anum_pg_index_indcollation)->values[i] != column->attcollation ||
        index_field<int2vector>(row, Anum_pg_index_indoption)->values[i] != 0) {
      return {};
    }
    appendStringInfo(&key, "%s%s", i > 0 ? ", " : "", NameStr(column->attname));
  }
  return key.data;
}

Node* read_expression(const char* stored, TableParts& parts) {
  auto* expression = static_cast<Node*>(stringToNode(stored));
  parts.may_resolve_names |= may_resolve_names(expression);
  return expression;
}

void read_index(Relation table, Oid oid, TableParts& parts) {
  HeapTuple row = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(oid));
  if (!HeapTupleIsValid(row)) elog(ERROR, "cache lookup failed for index %u", oid);
  const auto* index = reinterpret_cast<Form_pg_index>(GETSTRUCT(row));
  const auto* predicate = index_field<text>(row, Anum_pg_index_indpred);
  for (const text* stored : {predicate, index_field<text>(row, Anum_pg_index_indexprs)}) {
    if (stored != nullptr) read_expression(text_to_cstring(stored), parts);
  }
  const auto* classes = index_field<oidvector>(row, Anum_pg_index_indclass);
  parts.may_resolve_names |= std::any_of(classes->values, classes->values + classes->dim1,
                                         [](Oid operators) { return operators >= FirstNormalObjectId; });
  IndexPart part;
  part.oid = oid;
  if (index->indisunique && index->indimmediate && predicate == nullptr) part.key = key_of(table, row);
  part.has_extras = index->indnatts > index->indnkeyatts || index->indnullsnotdistinct;
  part.primary = index->indisprimary;
  part.valid = index->indisvalid;
  part.unique = index->indisunique;
  part.excludes = index->indisexclusion;
  part.deferrable = !index->indimmediate;
  ReleaseSysCache(row);
  parts.indexes.push_back(part);
}

std::string_view as_sql(Relation table, Node* expression) {
  if (RelationGetRelid(table) != WalletTable::table.oid()) return {};
  const int settings_level = secure_search_path();
  char* sql =
      deparse_expression(expression, deparse_context_for("wallet", RelationGetRelid(table)), false, false);
  restore_settings(settings_level);
  return {sql, static_cast<std::size_t>(std::remove(sql, sql + strlen(sql), '"') - sql)};
}

void read_expressions(Relation table, TableParts& parts) {
  // A copy, as the cache may be rebuilt during any look-up.
  TupleDesc columns = CreateTupleDescCopyConstr(RelationGetDescr(table));
  if (columns->constr == nullptr) return;
  for (const ConstrCheck& check : Span<ConstrCheck>{columns->constr->check, columns->constr->num_check}) {
    read_expression(check.ccbin, parts);
    parts.checks.push_back(pstrdup(check.ccname));
  }
  for (const AttrDefault& value : Span<AttrDefault>{columns->constr->defval, columns->constr->num_defval}) {
    const char* column = NameStr(TupleDescAttr(columns, value.adnum - 1)->attname);
    parts.defaults.push_back({column, as_sql(table, static_cast<Node*>(stringToNode(value.adbin)))});
  }
}

void read_triggers(const TriggerDesc& triggers, TableParts& parts) {
  for (int i = 0; i < triggers.numtriggers; ++i) {
    const Trigger& trigger = triggers.triggers[i];
    if (TRIGGER_FOR_INSERT(trigger.tgtype)) parts.insert_trigger = pstrdup(trigger.tgname);
    if (TRIGGER_FOR_UPDATE(trigger.tgtype) || TRIGGER_FOR_DELETE(trigger.tgtype))
      parts.other_trigger = pstrdup(trigger.tgname);
  }
}

}  // namespace

TableParts::TableParts(const Descriptor& table) {
  Relation relation = table_open(table.oid(), AccessShareLock);
  const List* oids = RelationGetIndexList(relation);
  for (int i = 0; i < list_length(oids); ++i) read_index(relation, list_nth_oid(oids, i), *this);
  read_expressions(relation, *this);
  if (relation->trigdesc != nullptr) read_triggers(*relation->trigdesc, *this);
  has_rules = relation->rd_rules != nullptr;
  has_relatives = has_superclass(table.oid()) || find_inheritance_children(table.oid(), NoLock) != NIL;
  has_row_security = relation->rd_rel->relrowsecurity;
  is_heap = relation->rd_rel->relkind == RELKIND_RELATION && relation->rd_rel->relam == HEAP_TABLE_AM_OID;
  table_close(relation, AccessShareLock);
}

}  // namespace purse::pg
