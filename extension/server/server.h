// PostgreSQL's headers, and the rules for calling the server from C++.
//
// A server error is a longjmp. So no object with a destructor may be on the stack across a call into the
// server: containers are made with make<T>(), live in the current memory context, and are never destroyed. In
// the other direction no C++ exception may reach the server: every entry point is defined with
// PURSE_FUNCTION.
#pragma once

// Before postgres.h, which redefines printf and its family.
#include <algorithm>
#include <cstring>
#include <exception>
#include <initializer_list>
#include <new>
#include <string>

#include "core/memory.h"
#include "core/request.h"

#ifndef PGDLLEXPORT
#define PGDLLEXPORT __attribute__((visibility("default")))
#endif

// clang-format off
extern "C" {
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/pg_type.h"
#include "fmgr.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"
}
// clang-format on

// PostgreSQL 15.0 lacks it. The library must load there all the same, to say that the server is too old.
#pragma weak InitMaterializedSRF

namespace purse::pg {

using namespace core;

template <typename T, typename... Arguments>
T& make(Arguments&&... arguments) {
  return *new (palloc(sizeof(T))) T(std::forward<Arguments>(arguments)...);
}

// Lends the current memory context. Running out of it is std::bad_alloc, so the core never sees a longjmp.
Memory& lend_memory();

// A borrowed lambda. Unlike std::function it has no destructor.
class Step {
 public:
  template <typename Lambda>
  Step(const Lambda& lambda)
      : lambda_(&lambda), call_([](const void* self) { (*static_cast<const Lambda*>(self))(); }) {}

  // Runs it, and raises a C++ exception as a server error.
  void operator()() const;

 private:
  const void* lambda_;
  void (*call_)(const void*);
};

// For a call into the server from below the core, which does have destructors on the stack. An error is
// thrown as an exception, which nothing may catch before the nearest Step raises the error again.
void throw_errors_of(Step step);

}  // namespace purse::pg

// Defines the SQL-callable C function purse_<name>. The body that follows sees `fcinfo`.
#define PURSE_FUNCTION(name)                                    \
  static Datum name##_body(FunctionCallInfo fcinfo);            \
  extern "C" {                                                  \
  PGDLLEXPORT Datum purse_##name(PG_FUNCTION_ARGS);             \
  PG_FUNCTION_INFO_V1(purse_##name);                            \
  Datum purse_##name(PG_FUNCTION_ARGS) {                        \
    Datum result = 0;                                           \
    ::purse::pg::Step([&] { result = name##_body(fcinfo); })(); \
    return result;                                              \
  }                                                             \
  }                                                             \
  static Datum name##_body([[maybe_unused]] FunctionCallInfo fcinfo)
