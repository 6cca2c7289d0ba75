#include "server/plain_plan.h"

#include "server/expressions.h"

extern "C" {
#include "utils/fmgroids.h"
}

namespace purse::pg {
namespace {

// What is left of a column without the steps that cannot fail: picking a field, and casting to text.
Node* source_of(Node* column) {
  const auto next = [](void* argument) { return source_of(static_cast<Node*>(argument)); };
  if (IsA(column, FieldSelect)) return next(castNode(FieldSelect, column)->arg);
  if (IsA(column, RelabelType)) return next(castNode(RelabelType, column)->arg);
  if (IsA(column, CoerceViaIO)) {
    const CoerceViaIO* cast = castNode(CoerceViaIO, column);
    if (cast->resulttype == TEXTOID || cast->resulttype == VARCHAROID) return next(cast->arg);
  }
  if (IsA(column, FuncExpr) && castNode(FuncExpr, column)->funcid == F_TEXT_BOOL)
    return next(linitial(castNode(FuncExpr, column)->args));
  return column;
}

// How many of the plan's columns make the call. Nothing if one computes anything else.
std::optional<int> count_calls(const Plan* plan, const Node* call) {
  int calls = 0;
  for (int i = 0; i < list_length(plan->targetlist); ++i) {
    const Node* source =
        source_of(reinterpret_cast<Node*>(list_nth_node(TargetEntry, plan->targetlist, i)->expr));
    if (source != call && !IsA(source, Var) && !IsA(source, Const)) return std::nullopt;
    calls += source == call ? 1 : 0;
  }
  return calls;
}

bool is_harmless(void* expression) { return !calls_foreign_function(static_cast<Node*>(expression)); }

Node* condition_of(const Plan* plan) {
  return IsA(plan, Result) ? reinterpret_cast<const ::Result*>(plan)->resconstantqual : nullptr;
}

// A subquery that reads no table, such as the one by which the C++ client lowers purse.lock_wait.
bool is_harmless_subquery(const Plan* plan) {
  if (plan == nullptr) return true;
  return (IsA(plan, Result) || IsA(plan, Agg)) && is_harmless(plan->targetlist) && is_harmless(plan->qual) &&
         is_harmless(condition_of(plan)) && is_harmless_subquery(plan->lefttree);
}

bool calls_once(const Plan* plan, const Node* call) {
  if (plan->qual != NIL || !is_harmless(condition_of(plan))) return false;
  const std::optional<int> calls = count_calls(plan, call);
  if (IsA(plan, Result))
    return plan->lefttree == nullptr ? calls == 1 : calls == 0 && calls_once(plan->lefttree, call);
  if (!IsA(plan, FunctionScan) || calls != 0) return false;
  const List* functions = reinterpret_cast<const FunctionScan*>(plan)->functions;
  return list_length(functions) == 1 && linitial_node(RangeTblFunction, functions)->funcexpr == call;
}

}  // namespace

bool only_calls(const PlannedStmt& statement, Node* call) {
  if (statement.commandType != CMD_SELECT || !calls_once(statement.planTree, call)) return false;
  for (int i = 0; i < list_length(statement.subplans); ++i) {
    if (!is_harmless_subquery(static_cast<const Plan*>(list_nth(statement.subplans, i)))) return false;
  }
  return IsA(call, FuncExpr) && is_harmless(castNode(FuncExpr, call)->args);
}

}  // namespace purse::pg
