#include "storage/descriptor.h"

extern "C" {
#include "access/table.h"
#include "catalog/namespace.h"
#include "lib/stringinfo.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
}

namespace purse::pg {
namespace {

// What column `i` adds to the placeholder, or null.
const char* item_of(std::string_view placeholder, const Descriptor& table, std::size_t i) {
  const Column& column = table.columns().items[i];
  if (placeholder == "columns")
    return column.role == Role::unread ? psprintf("NULL::%s", format_type_be(column.type)) : column.name;
  if (placeholder == "names" || (placeholder == "key_names" && column.role == Role::key)) return column.name;
  if (placeholder == "values") return psprintf("$%zu", i + 1);
  if (placeholder == "merge" && column.role == Role::data)
    return psprintf("%s = excluded.%s", column.name, column.name);
  const bool finds_row = column.role == Role::key || column.role == Role::hint;
  const char* list = finds_row ? "key" : column.role == Role::setting ? "settings" : "data";
  return placeholder == list ? psprintf("%s = $%zu", column.name, i + 1) : nullptr;
}

[[noreturn]] void raise_wrong_column(const char* table, const Column& column) {
  ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
          errmsg("purse.%s has no column %s of type %s", table, column.name, format_type_be(column.type)),
          errhint("Undo the change to the table."));
  pg_unreachable();
}

}  // namespace

void Descriptor::bind() {
  std::array<bool, kMostParameters> present{};
  foreign_column_ = {};
  oid_ = get_relname_relid(name_, get_namespace_oid("purse", false));
  if (!OidIsValid(oid_))
    ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE), errmsg("purse.%s does not exist", name_));

  Relation relation = table_open(oid_, AccessShareLock);
  for (int place = 0; place < RelationGetNumberOfAttributes(relation); ++place) {
    const FormData_pg_attribute* found = TupleDescAttr(RelationGetDescr(relation), place);
    if (found->attisdropped) continue;
    const Column* column = std::find_if(columns_.begin(), columns_.end(), [&](const Column& listed) {
      return strcmp(listed.name, NameStr(found->attname)) == 0;
    });
    if (column == columns_.end()) {
      foreign_column_ = found->attname;
      continue;
    }
    if (found->atttypid != column->type) raise_wrong_column(name_, *column);
    present.at(column - columns_.begin()) = true;
    places_.at(column - columns_.begin()) = static_cast<int16>(place);
  }
  table_close(relation, AccessShareLock);
  for (std::size_t i = 0; i < columns_.count; ++i) {
    if (!present.at(i)) raise_wrong_column(name_, columns_.items[i]);
  }
}

const char* Descriptor::expand(std::string_view text) const {
  StringInfoData sql;
  initStringInfo(&sql);
  for (std::size_t open = 0; (open = text.find('{')) != std::string_view::npos;) {
    const std::size_t close = text.find('}', open);
    const std::string_view placeholder = text.substr(open + 1, close - open - 1);
    appendBinaryStringInfo(&sql, text.data(), static_cast<int>(open));
    if (placeholder == "table") appendStringInfo(&sql, "purse.%s", name_);
    const char* separator = "";
    for (std::size_t i = 0; i < columns_.count; ++i) {
      const char* item = item_of(placeholder, *this, i);
      if (item == nullptr) continue;
      appendStringInfo(&sql, "%s%s", std::exchange(separator, placeholder == "key" ? " AND " : ", "), item);
    }
    text.remove_prefix(close + 1);
  }
  appendBinaryStringInfo(&sql, text.data(), static_cast<int>(text.size()));
  return sql.data;
}

Statement& TableStatement::statement() {
  if (expanded.text == nullptr) expanded = {MemoryContextStrdup(TopMemoryContext, table.expand(text))};
  return expanded;
}

}  // namespace purse::pg
