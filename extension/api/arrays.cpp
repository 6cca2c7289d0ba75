#include "api/arrays.h"

namespace purse::pg {

Array::Array(const Argument& array, const ListKind& list, const Array* first)
    : name_(array.name), list_(list) {
  if (array.null) return;
  ArrayType* whole = DatumGetArrayTypeP(array.datum);
  if (ARR_NDIM(whole) > 1) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("%s must have one dimension", name_));
  }
  const int count = ArrayGetNItems(ARR_NDIM(whole), ARR_DIMS(whole));
  if (first != nullptr && count != first->length()) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("%s must have the same length as %s: it has %d elements, not %d", name_, first->name_,
                   count, first->length()));
  }
  if (count > list.longest) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("%s must have at most %d elements: it has %d", name_, list.longest, count),
            errhint("%s", list.hint));
  }
  type_ = ARR_ELEMTYPE(whole);
  elements_ = elements_of(PointerGetDatum(whole));
}

}  // namespace purse::pg
