#include "storage/row_type.h"

#include "storage/catalog.h"

extern "C" {
#include "utils/lsyscache.h"
#include "utils/typcache.h"
}

namespace purse::pg {

RowType::RowType(const Descriptor& table)
    : count_(table.columns().count),
      description_(lookup_rowtype_tupdesc_copy(get_rel_type_id(find_relation(table.name())), -1)),
      columns_(allocate_datums(description_->natts)),
      null_columns_(static_cast<bool*>(palloc(description_->natts))) {
  for (std::size_t i = 0; i < count_; ++i) {
    const Column& column = table.columns().items[i];
    const int number = SPI_fnumber(description_, column.name);
    if (number <= 0 || SPI_gettypeid(description_, number) != column.type) {
      ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
              errmsg("purse.%s has no column %s of type %s", table.name(), column.name,
                     format_type_be(column.type)));
    }
    places_.at(i) = number - 1;
  }
}

Row RowType::read(Datum row) {
  HeapTupleData tuple{};
  tuple.t_data = reinterpret_cast<HeapTupleHeader>(PG_DETOAST_DATUM(row));
  tuple.t_len = HeapTupleHeaderGetDatumLength(tuple.t_data);
  if (HeapTupleHeaderGetTypeId(tuple.t_data) != description_->tdtypeid) elog(ERROR, "a row of another type");
  heap_deform_tuple(&tuple, description_, columns_, null_columns_);
  for (std::size_t i = 0; i < count_; ++i) {
    values_.at(i) = columns_[places_.at(i)];
    nulls_.at(i) = null_columns_[places_.at(i)];
  }
  return {values_.data(), nulls_.data()};
}

Datum RowType::form(const Value* values) const {
  Datum* datums = allocate_datums(description_->natts);
  auto* nulls = static_cast<bool*>(palloc(description_->natts));
  std::fill_n(nulls, description_->natts, true);
  for (std::size_t i = 0; i < count_; ++i) {
    datums[places_.at(i)] = values[i].datum;
    nulls[places_.at(i)] = values[i].null;
  }
  return HeapTupleGetDatum(heap_form_tuple(description_, datums, nulls));
}

Datum RowType::array(Vector<Datum>& rows) const {
  return PointerGetDatum(construct_array(rows.data(), static_cast<int>(rows.size()), description_->tdtypeid,
                                         -1, false, TYPALIGN_DOUBLE));
}

}  // namespace purse::pg
