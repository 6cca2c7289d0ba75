// The benchmark's driver: prepares the servers that bench/run started and runs the sections.
#include <algorithm>
#include <iostream>
#include <stdexcept>

#include "driver/rounds.h"
#include "sections/sections.h"

namespace bench {
namespace {

struct Section {
  const char* name;
  void (*run)(const Options&, Results&);
};

std::vector<Section> chosen_sections(const Options& options) {
  const std::vector<Section> all{
      {"orders", run_orders}, {"headline", run_headline}, {"leases", run_leases}, {"edition", run_edition}};
  std::vector<Section> chosen;
  for (const std::string& name : options.sections) {
    const auto found =
        std::find_if(all.begin(), all.end(), [&name](const Section& each) { return name == each.name; });
    if (found == all.end()) {
      throw std::invalid_argument("unknown section \"" + name + "\"; see bench/run --help");
    }
    chosen.push_back(*found);
  }
  return chosen.empty() ? all : chosen;
}

void prepare(const Options& options, Results& results, const std::string& server) {
  show_progress("opening " + std::to_string(wallet_count) + " wallets");
  create_templates(server, options.baseline_file);
  const Rows settings = Connection(server).run(
      "SELECT current_setting('server_version'), current_setting("
      "'shared_buffers')");
  results.write("server", {{"postgresql", settings.text(0, 0)},
                           {"shared_buffers", settings.text(0, 1)},
                           {"local_commit_ms", measure_commit_ms(options, server, Disk::local)},
                           {"slow_commit_ms", measure_commit_ms(options, server, Disk::slow)}});
}

// A section that fails is marked in the results and does not stop the others.
bool run_section(const Options& options, Results& results, const Section& section) {
  try {
    section.run(options, results);
    return true;
  } catch (const std::exception& error) {
    show_progress(std::string(section.name) + " FAILED: " + error.what());
    results.write(section.name, {{"error", error.what()}});
    use_disk(options, Disk::local);
    return false;
  }
}

bool run(const Options& options) {
  const std::vector<Section> sections = chosen_sections(options);
  Results results(options.results_file);
  if (!options.other_server.empty()) prepare(options, results, options.other_server);
  prepare(options, results, options.server);
  bool passed = true;
  for (const Section& section : sections) passed = run_section(options, results, section) && passed;
  show_progress(passed ? "done" : "done, with failures");
  return passed;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run(bench::parse_options({argv + 1, argv + argc})) ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << "bench: " << error.what() << '\n';
    return 2;
  }
}
