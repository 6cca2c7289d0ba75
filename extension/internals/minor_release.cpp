#include "internals/minor_release.h"

extern "C" {
#include "utils/guc.h"
}

namespace purse::pg {
namespace {

int release = 0;  // such as 150008 for 15.8

}  // namespace

void check_minor_release() {
  release = pg_strtoint32(GetConfigOption("server_version_num", false, false));
  if (release >= 150001) return;
  ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED), errmsg("pg_purse needs PostgreSQL 15.1 or later"),
          errhint("Update the server to its latest minor release."));
}

bool standby_status_has_flags() {
  switch (release / 10000) {
    case 15:
      return release >= 150013;
    case 16:
      return release >= 160009;
    default:
      return release >= 170005;
  }
}

bool may_follow_in_pipeline() {
  constexpr int kPipelining = 1U << 3U;
#ifdef XACT_FLAGS_PIPELINING
  static_assert(kPipelining == XACT_FLAGS_PIPELINING);
#endif
  return release < 150002 || (MyXactFlags & kPipelining) != 0;  // 15.1 never sets the flag
}

// The struct is 8 bytes longer in 15.9, 16.5 and 17.1 than in the releases before and after them.
ResultRelInfo* allocate_result_rel_info() {
  constexpr std::size_t kRoomToGrow = 64;
  return static_cast<ResultRelInfo*>(palloc0(sizeof(ResultRelInfo) + kRoomToGrow));
}

}  // namespace purse::pg
