// See options.h.
#include "driver/options.h"

#include <charconv>
#include <cmath>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

double number(const std::string& name, const std::string& text, double most) {
  double value = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, value).ptr == end && value > 0 && value <= most) {
    return value;
  }
  throw std::invalid_argument(name + " takes a number above 0 and up to " +
                              std::to_string(std::lround(most)) + ", not \"" + text + "\"");
}

int whole_number(const std::string& name, const std::string& text, int most) {
  const double value = number(name, text, most);
  if (value != std::floor(value)) throw std::invalid_argument(name + " takes a whole number");
  return static_cast<int>(value);
}

std::regex pattern(const std::string& name, const std::string& text) {
  try {
    return std::regex(text, std::regex::extended);
  } catch (const std::regex_error& error) {
    throw std::invalid_argument(name + " takes a regular expression: " + error.what());
  }
}

std::vector<std::string> split_at_commas(const std::string& text) {
  std::vector<std::string> words;
  std::istringstream stream(text);
  for (std::string word; std::getline(stream, word, ',');) words.push_back(word);
  return words;
}

void set(Options& options, const std::string& name, const std::string& value) {
  if (name == "--server") {
    options.server = value;
  } else if (name == "--other-server") {
    options.other_server = value;
  } else if (name == "--redis-port") {
    options.redis_port = whole_number(name, value, 65535);
  } else if (name == "--baseline") {
    options.baseline_file = value;
  } else if (name == "--edition") {
    options.edition_file = value;
  } else if (name == "--delay-file") {
    options.delay_file = value;
  } else if (name == "--results") {
    options.results_file = value;
  } else if (name == "--sections") {
    options.sections = split_at_commas(value);
  } else if (name == "--cases") {
    options.cases = pattern(name, value);
  } else if (name == "--seconds") {
    options.seconds = number(name, value, 600);
  } else if (name == "--rounds") {
    options.rounds = whole_number(name, value, 1000);
  } else {
    throw std::invalid_argument("unknown option " + name + "; see bench/run --help");
  }
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
  Options options;
  for (std::size_t i = 0; i < arguments.size(); i += 2) {
    if (i + 1 == arguments.size()) throw std::invalid_argument(arguments[i] + " needs a value");
    set(options, arguments[i], arguments[i + 1]);
  }
  return options;
}

}  // namespace bench
