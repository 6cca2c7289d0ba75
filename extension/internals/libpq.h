// The server's side of the wire protocol. Include this, and never libpq/libpq.h.
//
// That header brings in the headers of OpenSSL and Kerberos, for some fields of the struct Port, and the
// packages of the server's headers do not depend on both. So those fields are left out. That moves the
// others, and nothing here may read a Port.
#pragma once

#include "server/server.h"

#pragma push_macro("ENABLE_GSS")
#pragma push_macro("USE_OPENSSL")
#undef ENABLE_GSS
#undef USE_OPENSSL
extern "C" {
#include "libpq/libpq.h"
}
#pragma pop_macro("USE_OPENSSL")
#pragma pop_macro("ENABLE_GSS")

#pragma GCC poison MyProcPort
