#include "storage/time_index.h"

#include <string_view>

extern "C" {
#include "access/brin.h"
#include "catalog/pg_am_d.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/fmgrprotos.h"
#include "utils/rel.h"
}

namespace purse::pg {

void turn_time_range(Relation table, Relation index, ItemPointerData place) {
  if (index->rd_rel->relam != BRIN_AM_OID || ItemPointerGetOffsetNumber(&place) != FirstOffsetNumber) return;
  const BlockNumber page = ItemPointerGetBlockNumber(&place);
  if (page % BrinGetPagesPerRange(index) != 0 || !index->rd_index->indisvalid) return;
  if (std::string_view(RelationGetRelationName(index)) != "entry_time") return;
  // The server summarises only for the index's owner.
  if (!has_privs_of_role(GetUserId(), index->rd_rel->relowner)) return;

  if (!ConditionalLockRelation(table, ShareUpdateExclusiveLock)) return;
  if (ConditionalLockRelation(index, ShareUpdateExclusiveLock)) {
    const Datum oid = ObjectIdGetDatum(RelationGetRelid(index));
    if (page > 0) DirectFunctionCall2(brin_summarize_range, oid, Int64GetDatum(page - 1));
    DirectFunctionCall2(brin_desummarize_range, oid, Int64GetDatum(page));
    UnlockRelation(index, ShareUpdateExclusiveLock);
  }
  UnlockRelation(table, ShareUpdateExclusiveLock);
}

}  // namespace purse::pg
