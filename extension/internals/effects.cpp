#include "internals/effects.h"

extern "C" {
#include "access/tableam.h"
#include "access/transam.h"
#include "commands/async.h"
#include "pgstat.h"
#include "utils/fmgroids.h"
#include "utils/pgstat_internal.h"
#include "utils/rel.h"
}

namespace purse::pg {

Obstacle find_written_relations(WrittenRelations& relations) {
  for (const PgStat_TableXactStatus* table = pgstat_get_xact_stack_level(1)->first; table != nullptr;
       table = table->next) {
#if PG_VERSION_NUM >= 160000
    const Oid oid = table->parent->id;
#else
    const Oid oid = table->parent->t_id;
#endif
    if (oid < FirstNormalObjectId)
      return Obstacle::catalog_write;  // the server reads those without a statement
    if (relations.count == WrittenRelations::kMost) return Obstacle::too_many_tables;
    relations.oids.at(relations.count++) = oid;
  }
  return Obstacle::none;
}

bool writes_are_counted() { return pgstat_track_counts; }

Obstacle obstacle_in(Relation table) {
  const bool has_other_storage =
      table->rd_tableam != nullptr && table->rd_tableam != GetHeapamTableAmRoutine();
  if (has_other_storage || table->rd_rel->relkind == RELKIND_FOREIGN_TABLE) return Obstacle::foreign_write;
  // A rival is told that its key is taken during its COMMIT, where no statement could wait.
  for (int i = 0; table->trigdesc != nullptr && i < table->trigdesc->numtriggers; ++i) {
    if (table->trigdesc->triggers[i].tgfoid == F_UNIQUE_KEY_RECHECK) return Obstacle::deferrable_key;
  }
  return Obstacle::none;
}

// The server keeps its list of them to itself. But this function does nothing except raise if there are any.
bool has_notification() {
  MemoryContext context = CurrentMemoryContext;
  ErrorContextCallback* callbacks = std::exchange(error_context_stack, nullptr);
  volatile bool raised = false;
  PG_TRY();
  { AtPrepare_Notify(); }
  PG_CATCH();
  {
    MemoryContextSwitchTo(context);
    FlushErrorState();
    raised = true;
  }
  PG_END_TRY();
  error_context_stack = callbacks;
  return raised;
}

}  // namespace purse::pg
