// A library to LD_PRELOAD into a test server, which makes its disk misbehave while a file of one of
// these names exists in the data directory, the server's working directory:
//
//   fault_wal_stalls    writes to the WAL never return
//   fault_wal_full      writes to the WAL fail with ENOSPC
//   fault_tables_full   writes to tables and indexes fail with ENOSPC
//
// The operating system's cache outlives kill -9, so only a stalled write lets a crash lose a commit.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>

namespace {

bool is_on(const char* fault) { return access(fault, F_OK) == 0; }

bool is_under(int file, const char* directory) {
  std::array<char, 64> link{};
  std::array<char, PATH_MAX> path{};
  (void)std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", file);
  return readlink(link.data(), path.data(), path.size() - 1) > 0 &&
         std::strstr(path.data(), directory) != nullptr;
}

// Stalls if it should, and returns whether the write fails. Sets errno only then.
bool disk_is_full(int file) {
  const int before = errno;
  while (is_on("fault_wal_stalls") && is_under(file, "/pg_wal/")) usleep(10000);
  const bool full = (is_on("fault_wal_full") && is_under(file, "/pg_wal/")) ||
                    (is_on("fault_tables_full") && is_under(file, "/base/"));
  errno = full ? ENOSPC : before;
  return full;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
extern "C" {

ssize_t pwrite(int file, const void* data, size_t size, off_t offset) {
  static const auto real = reinterpret_cast<decltype(&pwrite)>(dlsym(RTLD_NEXT, "pwrite"));
  return disk_is_full(file) ? -1 : real(file, data, size, offset);
}

ssize_t pwritev(int file, const iovec* parts, int count, off_t offset) {
  static const auto real = reinterpret_cast<decltype(&pwritev)>(dlsym(RTLD_NEXT, "pwritev"));
  return disk_is_full(file) ? -1 : real(file, parts, count, offset);
}

int posix_fallocate(int file, off_t offset, off_t size) {
  static const auto real = reinterpret_cast<decltype(&posix_fallocate)>(dlsym(RTLD_NEXT, "posix_fallocate"));
  return disk_is_full(file) ? ENOSPC : real(file, offset, size);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
