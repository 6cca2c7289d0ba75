// The connection settings that the client adds to the user's.
#pragma once

#include <string>

namespace purse::detail {

// Checks a connection string and fills in what neither it, its service nor the environment sets:
// - connect_timeout=2, so that a host that hangs frees its place in the pool and the next host is tried;
// - target_session_attrs=read-write if there are several hosts, to follow a failover;
// - client_encoding=UTF8.
std::string complete_conninfo(const std::string& conninfo);

}  // namespace purse::detail
