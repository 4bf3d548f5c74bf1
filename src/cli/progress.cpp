#include "cli/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <iostream>

#include "core/format.hpp"

namespace burnish::cli {

ProgressLine::ProgressLine()
    : is_terminal_(::isatty(STDERR_FILENO) != 0 && environment_value("TERM") != "dumb") {}

void ProgressLine::note(const std::string& text) {
  clear();
  std::cerr << text + "\n";
}

void ProgressLine::show(const Progress& progress) {
  std::string line = formatted("{} done, {} failed", progress.done, progress.failed);
  if (progress.best) line += ", best " + format_time(*progress.best);
  if (progress.time_left) {
    line += formatted(", {} left", format_time(Seconds(std::ceil(progress.time_left->count()))));
  }
  if (!progress.activity.empty()) line += formatted(" ({})", progress.activity);
  show(std::move(line));
}

void ProgressLine::show(std::string line) {
  if (is_terminal_) {
    winsize size{};
    ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    if (size.ws_col > 0) {
      line.resize(std::min<std::size_t>(line.size(), size.ws_col - 1));  // Or it would wrap.
    }
    std::cerr << "\r" + line + "\x1b[K";
    is_showing_ = true;
  } else if (since_logged_.elapsed() > Seconds(5)) {
    since_logged_ = {};
    std::cerr << line + "\n";
  }
}

void ProgressLine::clear() {
  if (std::exchange(is_showing_, false)) std::cerr << "\r\x1b[K";
}

}  // namespace burnish::cli
