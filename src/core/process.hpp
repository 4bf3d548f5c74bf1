// Starts programs, always directly and never through a shell.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <vector>

#include "core/files.hpp"

namespace burnish {

struct Command {
  Path program{};
  std::vector<std::string> arguments{};            // From the program's own name on.
  Path directory{};                                // Empty: ours.
  std::map<std::string, std::string> variables{};  // Laid over our environment.
  std::map<int, int> descriptors{};  // Its number, ours. Others of 0, 1 and 2 get /dev/null.
  bool own_group = false;            // So that one signal reaches it and all that it starts.
};

pid_t spawn(const Command& command);
int wait_for(pid_t process);  // The wait status.
std::string describe_exit(int wait_status);

struct Finished {
  int wait_status = 0;
  std::string output;  // The start of its standard output and error.
};
Finished run_to_end(Command command);

// Where the name leads on PATH; empty if nowhere.
Path find_program(const std::string& name);

}  // namespace burnish
