// Looks into an expression that a user or a DBA wrote.
#pragma once

#include "server/server.h"

namespace purse::pg {

// Any function that did not come with the server.
bool calls_users_function(Node* expression);
// Whether it calls a function that could depend on search_path.
bool may_resolve_names(Node* expression);

}  // namespace purse::pg
