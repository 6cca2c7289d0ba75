// The results file: one JSON object a line, written as soon as it is measured.
#pragma once

#include <fstream>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>

namespace bench {

using Figures = nlohmann::ordered_json;

class Results {
 public:
  explicit Results(const std::string& path) : path_(path), file_(path, std::ios::app) {}

  void write(const std::string& section, const Figures& figures) {
    Figures line{{"section", section}};
    line.update(figures);
    file_ << line << std::endl;
    if (!file_) throw std::runtime_error("cannot write " + path_);
  }

 private:
  std::string path_;
  std::ofstream file_;
};

}  // namespace bench
