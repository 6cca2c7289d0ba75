// Looks into an expression that a user or a DBA wrote.
#pragma once

#include "server/server.h"

namespace purse::pg {

// Any function that did not come with the server.
bool calls_users_function(Node* expression);

}  // namespace purse::pg
