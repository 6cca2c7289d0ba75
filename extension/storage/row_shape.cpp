#include "storage/row_shape.h"

#include "server/expressions.h"
#include "storage/tables.h"

extern "C" {
#include "access/sysattr.h"
#include "optimizer/optimizer.h"
#include "utils/rel.h"
}

namespace purse::pg {
namespace {

std::array<const RowShape*, kTables.size()> shapes{};

// A user's function can be replaced at any time, and a whole row needs a running executor.
bool can_keep(Node* check) {
  Bitmapset* columns = nullptr;
  pull_varattnos(check, 1, &columns);
  return !may_resolve_names(check) && !bms_is_member(-FirstLowInvalidHeapAttributeNumber, columns);
}

void compile_checks(RowShape& shape, const TupleConstr& constraints) {
  List* checks = NIL;
  for (const ConstrCheck& stored : Span<ConstrCheck>{constraints.check, constraints.num_check}) {
    void* check = stringToNode(stored.ccbin);
    shape.knows_checks = can_keep(static_cast<Node*>(check));
    if (!shape.knows_checks) return;
    checks = lappend(checks, expression_planner(static_cast<Expr*>(check)));
  }
  shape.checks = ExecInitCheck(checks, nullptr);
}

const RowShape* make_shape(Relation relation) {
  MemoryContext memory = AllocSetContextCreate(CurrentMemoryContext, "pg_purse rows", ALLOCSET_SMALL_SIZES);
  MemoryContext callers = MemoryContextSwitchTo(memory);
  auto& shape = make<RowShape>();
  shape.memory = memory;
  shape.description = CreateTupleDescCopyConstr(RelationGetDescr(relation));
  if (shape.description->constr != nullptr) compile_checks(shape, *shape.description->constr);
  MemoryContextSwitchTo(callers);
  MemoryContextSetParent(memory, CacheMemoryContext);  // only now, so that an error leaks nothing
  return &shape;
}

}  // namespace

bool RowShape::surely_fits(TupleTableSlot* row) const {
  for (int i = 0; i < description->natts; ++i) {
    if (row->tts_isnull[i] && TupleDescAttr(description, i)->attnotnull) return false;
  }
  ExprContext context{};
  context.type = T_ExprContext;
  context.ecxt_scantuple = row;
  context.ecxt_per_query_memory = memory;
  context.ecxt_per_tuple_memory = CurrentMemoryContext;
  return knows_checks && ExecCheck(checks, &context);
}

const RowShape& shape_of(const Descriptor& table, Relation relation) {
  const RowShape*& shape = shapes.at(place_of(table));
  if (shape == nullptr) shape = make_shape(relation);
  return *shape;
}

// A call further up the stack may be using them.
void forget_shapes() {
  for (const RowShape*& shape : shapes) {
    if (shape != nullptr)
      MemoryContextSetParent(std::exchange(shape, nullptr)->memory, TopTransactionContext);
  }
}

}  // namespace purse::pg
