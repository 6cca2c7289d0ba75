#include "server/expressions.h"

extern "C" {
#include "access/transam.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
}

namespace purse::pg {
namespace {

bool is_users_function(Oid function, void* /*unused*/) { return function >= FirstNormalObjectId; }

bool visit(Node* node, void* /*unused*/) { return calls_users_function(node); }

}  // namespace

bool calls_users_function(Node* expression) {
  if (expression == nullptr) return false;
#if PG_VERSION_NUM >= 160000
  const auto walker = visit;
#else
  const auto walker = reinterpret_cast<bool (*)()>(reinterpret_cast<void (*)()>(visit));
#endif
  return IsA(expression, CoerceToDomain) ||  // its checks may
         check_functions_in_node(expression, is_users_function, nullptr) ||
         expression_tree_walker(expression, walker, nullptr);
}

bool may_resolve_names(Node* expression) {
  return calls_users_function(expression) || contain_mutable_functions(expression);
}

}  // namespace purse::pg
