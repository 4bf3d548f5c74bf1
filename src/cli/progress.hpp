// Progress on standard error: one live line on a terminal, a line now and then in a log.
#pragma once

#include "tune/tune.hpp"

namespace burnish::cli {

class ProgressLine : public Pinned {
 public:
  ProgressLine();
  ~ProgressLine() override { clear(); }

  void note(const std::string& text);
  void show(const Progress& progress);
  void show(std::string line);
  void clear();

 private:
  bool is_terminal_;
  bool is_showing_ = false;
  Stopwatch since_logged_;
};

}  // namespace burnish::cli
