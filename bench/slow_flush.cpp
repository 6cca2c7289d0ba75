// An LD_PRELOAD library that makes every flush slower, as on cloud storage.
//
// SLOW_FLUSH_FILE names a file that holds the delay: one 32-bit count of microseconds. The file is
// mapped, so the driver changes the delay between runs and the server keeps running.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace {

using Flush = int (*)(int);

const volatile std::uint32_t* map_delay() noexcept {
  const char* path = std::getenv("SLOW_FLUSH_FILE");
  const int file = path == nullptr ? -1 : open(path, O_RDONLY | O_CLOEXEC);
  void* delay = mmap(nullptr, sizeof(std::uint32_t), PROT_READ, MAP_SHARED, file, 0);
  if (delay == MAP_FAILED) {
    std::perror("slow_flush: cannot map SLOW_FLUSH_FILE");
    _exit(1);
  }
  close(file);
  return static_cast<const volatile std::uint32_t*>(delay);
}

const volatile std::uint32_t* const delay_us = map_delay();

int flush_and_wait(Flush flush, int file) {
  const int result = flush(file);
  const int error = errno;
  if (const std::uint32_t delay = *delay_us; delay > 0) usleep(delay);
  errno = error;
  return result;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
extern "C" int fsync(int file) {
  static const auto real = reinterpret_cast<Flush>(dlsym(RTLD_NEXT, "fsync"));
  return flush_and_wait(real, file);
}

extern "C" int fdatasync(int file) {
  static const auto real = reinterpret_cast<Flush>(dlsym(RTLD_NEXT, "fdatasync"));
  return flush_and_wait(real, file);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
