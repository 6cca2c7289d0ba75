// The driver's command line. bench/run starts the servers and passes the user's options on.
#pragma once

#include <optional>
#include <regex>
#include <string>
#include <vector>

namespace bench {

struct Options {
  // From bench/run.
  std::string server;        // a connection string
  std::string other_server;  // the same, for the build to compare with
  int redis_port = 0;
  std::string baseline_file;
  std::string edition_file;
  std::string delay_file;
  std::string results_file;

  // From the user.
  std::vector<std::string> sections;
  std::regex cases{""};
  std::optional<double> seconds;
  std::optional<int> rounds;
};

// Takes pairs of "--name" and value. Throws std::invalid_argument.
Options parse_options(const std::vector<std::string>& arguments);

}  // namespace bench
