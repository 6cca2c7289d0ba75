#include "server/value.h"

extern "C" {
#include "catalog/pg_enum.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/tuplestore.h"
}

namespace purse::pg {

Value text_value(std::string_view value) {
  if (value.empty()) return {TEXTOID};
  return {TEXTOID, PointerGetDatum(cstring_to_text_with_len(value.data(), static_cast<int>(value.size()))),
          false};
}

Value status_value(Oid type, Status status) {
  const Oid label = GetSysCacheOid2(ENUMTYPOIDNAME, Anum_pg_enum_oid, ObjectIdGetDatum(type),
                                    CStringGetDatum(name(status)));
  if (!OidIsValid(label)) elog(ERROR, "purse.status has no value %s", name(status));
  return {type, ObjectIdGetDatum(label), false};
}

Value array_value(Oid element_type, Datum* elements, std::size_t count) {
  int16 length = 0;
  bool by_value = false;
  char alignment = 0;
  get_typlenbyvalalign(element_type, &length, &by_value, &alignment);
  ArrayType* array =
      construct_array(elements, static_cast<int>(count), element_type, length, by_value, alignment);
  return {get_array_type(element_type), PointerGetDatum(array), false};
}

Datum* allocate_datums(std::size_t count) { return static_cast<Datum*>(palloc(count * sizeof(Datum))); }

std::string_view text_view(Datum datum) {
  text* value = DatumGetTextPP(datum);
  return {VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)};
}

Elements elements_of(Datum array) {
  ArrayType* whole = DatumGetArrayTypeP(array);
  int16 length = 0;
  bool by_value = false;
  char alignment = 0;
  get_typlenbyvalalign(ARR_ELEMTYPE(whole), &length, &by_value, &alignment);
  Elements elements;
  deconstruct_array(whole, ARR_ELEMTYPE(whole), length, by_value, alignment, &elements.values,
                    &elements.nulls, &elements.count);
  return elements;
}

std::string_view Row::text(int column) const {
  if (nulls[column]) return {};
  const std::string_view stored = text_view(values[column]);
  return {pnstrdup(stored.data(), stored.size()), stored.size()};
}

void split(const Value* values, std::size_t count, Datum* datums, bool* nulls) {
  for (std::size_t i = 0; i < count; ++i) {
    datums[i] = values[i].datum;
    nulls[i] = values[i].null;
  }
}

void return_row(FunctionCallInfo fcinfo, std::initializer_list<Value> values) {
  auto* result = reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo);
  constexpr std::size_t kMostColumns = 16;
  if (values.size() > kMostColumns || static_cast<int>(values.size()) != result->setDesc->natts) {
    elog(ERROR, "the pg_purse library does not match the installed extension");
  }
  std::array<Datum, kMostColumns> datums{};
  std::array<bool, kMostColumns> nulls{};
  split(values.begin(), values.size(), datums.data(), nulls.data());
  tuplestore_putvalues(result->setResult, result->setDesc, datums.data(), nulls.data());
}

}  // namespace purse::pg
