#include "server/expressions.h"

extern "C" {
#include "access/transam.h"
#include "catalog/namespace.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
}

namespace purse::pg {
namespace {

using IsChosen = check_function_callback;

bool is_added(Oid function, void* /*unused*/) { return function >= FirstNormalObjectId; }

bool is_foreign(Oid function, void* /*unused*/) {
  if (!is_added(function, nullptr)) return false;
  if (get_func_namespace(function) != get_namespace_oid("purse", true)) return true;
  const std::string_view name = get_func_name(function);
  return name != "body_hash" && name != "now";
}

template <IsChosen is_chosen>
bool calls(Node* expression, void* /*unused*/) {
  if (expression == nullptr) return false;
#if PG_VERSION_NUM >= 160000
  const auto walker = calls<is_chosen>;
#else
  const auto walker = reinterpret_cast<bool (*)()>(reinterpret_cast<void (*)()>(calls<is_chosen>));
#endif
  return IsA(expression, CoerceToDomain) ||  // its checks may
         check_functions_in_node(expression, is_chosen, nullptr) ||
         expression_tree_walker(expression, walker, nullptr);
}

}  // namespace

bool calls_foreign_function(Node* expression) { return calls<is_foreign>(expression, nullptr); }

bool may_resolve_names(Node* expression) {
  return calls<is_added>(expression, nullptr) || contain_mutable_functions(expression);
}

}  // namespace purse::pg
