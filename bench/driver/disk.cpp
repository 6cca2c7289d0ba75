// See disk.h.
#include "driver/disk.h"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <stdexcept>
#include <vector>

#include "driver/connection.h"
#include "driver/measure.h"

namespace bench {

void use_disk(const Options& options, Disk disk) {
  const std::uint32_t delay_us = disk == Disk::slow ? 1000 : 0;
  // Written in place: a server that read the mapping of a truncated file would get SIGBUS.
  std::fstream file(options.delay_file, std::ios::in | std::ios::out | std::ios::binary);
  file.write(reinterpret_cast<const char*>(&delay_us), sizeof delay_us).flush();
  if (!file) throw std::runtime_error("cannot write " + options.delay_file);
}

double measure_commit_ms(const Options& options, const std::string& server, Disk disk) {
  Connection database(server);
  database.run("CREATE TABLE commit_probe ()");
  database.prepare("probe", "INSERT INTO commit_probe DEFAULT VALUES");
  use_disk(options, disk);
  std::vector<double> times(200);
  for (double& time : times) {
    const Clock::time_point start = Clock::now();
    database.call("probe", {});
    time = seconds_since(start) * 1000;
  }
  use_disk(options, Disk::local);
  database.run("DROP TABLE commit_probe");

  std::sort(times.begin(), times.end());
  if (disk == Disk::slow && times.front() < 1) {
    throw std::runtime_error(
        "a commit on the slow disk took under 1 ms: the server does not flush every commit, or "
        "runs without the slow_flush library");
  }
  return times[times.size() / 2];
}

}  // namespace bench
