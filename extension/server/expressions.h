// Looks into an expression that a user or a DBA wrote.
#pragma once

#include "server/server.h"

namespace purse::pg {

// Any function that did not come with the server, apart from purse.body_hash and purse.now.
bool calls_foreign_function(Node* expression);
// Whether it calls a function that could depend on search_path.
bool may_resolve_names(Node* expression);

}  // namespace purse::pg
