// Keeps Citus from sending a call to its user's worker when it would not mean the same there.
//
// Citus routes a statement whose user_id is a constant, after planning it. This planner support function
// hides that constant, so the call runs where it was made. purse.use_sharded_functions attaches it.
#include "server/value.h"

extern "C" {
#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
}

namespace purse::pg {
namespace {

// Citus 13 crashes on a NULL, and raises an internal error for a type that it cannot turn into text.
bool can_be_hashed(const Const& user) { return !user.constisnull && is_user_id_type(user.consttype); }

// A worker would work out an expression in its own time zone, and read a constant in its own DateStyle.
bool has_local_time(const FuncExpr& call) {
  for (int i = 0; i < list_length(call.args); ++i) {
    auto* argument = static_cast<Node*>(list_nth(call.args, i));
    if (exprType(argument) != TIMESTAMPTZOID) continue;
    if (!IsA(argument, Const)) return true;
    if (!castNode(Const, argument)->constisnull && DateStyle != USE_ISO_DATES) return true;
  }
  return false;
}

// A worker would not know purse.reason, which may be set only after the statement is planned.
bool is_logged(const FuncExpr& call) {
  constexpr std::array<std::string_view, 7> kLogged{"freeze_wallet", "unfreeze_wallet", "allow_overdraft",
                                                    "set_limit",     "remove_limit",    "redact",
                                                    "repair_wallet"};
  return std::find(kLogged.begin(), kLogged.end(), get_func_name(call.funcid)) != kLogged.end();
}

// The statement may name one of the verb's forms in sql/api/id_forms.sql, which is just being inlined.
bool is_same_verb(Oid function, Oid verb) {
  return get_func_namespace(function) == get_func_namespace(verb) &&
         strcmp(get_func_name(function), get_func_name(verb)) == 0;
}

// Citus sends the whole statement, to a node that has neither the caller's tables nor its listeners.
bool does_more_than_call(const Query& query, const FuncExpr& call) {
  if (query.cteList != NIL || query.hasSubLinks) return true;
  for (int i = 0; i < list_length(query.targetList); ++i) {
    auto* column = reinterpret_cast<Node*>(list_nth_node(TargetEntry, query.targetList, i)->expr);
    const bool is_call =
        IsA(column, FuncExpr) && is_same_verb(castNode(FuncExpr, column)->funcid, call.funcid);
    if (!is_call && contain_volatile_functions(column)) return true;
  }
  return false;
}

FuncExpr* with_hidden_user(const FuncExpr& call) {
  auto* copy = static_cast<FuncExpr*>(copyObjectImpl(&call));
  auto* user = static_cast<Node*>(linitial(copy->args));
  CoalesceExpr* hidden = makeNode(CoalesceExpr);
  hidden->coalescetype = exprType(user);
  hidden->coalescecollid = exprCollation(user);
  hidden->args = lappend(NIL, user);
  hidden->location = -1;
  linitial(copy->args) = hidden;
  return copy;
}

}  // namespace

PURSE_FUNCTION(route_safely) {
  auto* request = reinterpret_cast<Node*>(PG_GETARG_POINTER(0));
  if (!IsA(request, SupportRequestSimplify)) PG_RETURN_POINTER(nullptr);
  const auto* simplify = reinterpret_cast<SupportRequestSimplify*>(request);
  const FuncExpr& call = *simplify->fcall;
  const Query* query = simplify->root == nullptr ? nullptr : simplify->root->parse;

  Node* user = strip_implicit_coercions(static_cast<Node*>(linitial(call.args)));
  if (!IsA(user, Const)) PG_RETURN_POINTER(nullptr);
  const bool stays = !can_be_hashed(*castNode(Const, user)) || has_local_time(call) || is_logged(call) ||
                     (query != nullptr && does_more_than_call(*query, call));
  PG_RETURN_POINTER(stays ? with_hidden_user(call) : nullptr);
}

}  // namespace purse::pg
