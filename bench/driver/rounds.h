// Runs the cases of a section in alternating rounds, shows progress and records each run.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "designs/design.h"
#include "driver/books.h"
#include "driver/disk.h"
#include "driver/options.h"
#include "driver/results.h"

namespace bench {

// --rounds and --seconds override these.
struct Effort {
  int rounds;
  double seconds;
  double warm_up;
  bool with_checkpoint = false;   // a third of the way in
  bool audits_each_round = true;  // or only the first
};

constexpr Effort sustained{3, 30, 1, true};
constexpr Effort side_by_side{4, 1, 0.5, false, false};
constexpr Effort brief{3, 0.5, 0.2};

struct Trial {
  Design design;
  Load load;
  int clients = 1;
  Disk disk = Disk::local;
  Effort effort = brief;
};

struct Case {
  std::string name;
  int rounds = 1;
  std::function<Figures()> run;
};

// Runs the trial on new books each round, and audits them.
Case trial_case(const Options& options, const std::string& server, const Trial& trial);

// Each round runs every selected case once, and every second round runs them backwards, so that a
// drift in the machine's speed favours none.
void run_rounds(const Options& options, Results& results, const std::string& section,
                const std::vector<Case>& cases);

void show_progress(const std::string& text);

}  // namespace bench
