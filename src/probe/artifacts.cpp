#include "probe/artifacts.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <ostream>

#include "core/format.hpp"
#include "measure/array_file.hpp"
#include "probe/error_map.hpp"
#include "probe/sources.hpp"

namespace burnish::probe {
namespace {

// Files that are written together or not at all.
struct Group {
  std::vector<FileRecord> files{};
  std::uint64_t bytes = 0;
  std::function<void(std::ostream&, const std::string& role)> write{};
};

constexpr std::array array_roles{"expected", "observed"};

std::string array_name(const PlannedBuffer& buffer, const char* role) {
  return formatted("{}.{}.npy", buffer.name, role);
}

std::string map_name(const PlannedBuffer& buffer) { return buffer.name + ".error.png"; }

Group arrays_of(const PlannedBuffer& buffer, const Path& dump) {
  Group group{.bytes = 2 * npy_bytes(buffer)};
  for (const char* role : array_roles) {
    group.files.push_back({.path = array_name(buffer, role), .role = role});
  }
  group.write = [buffer, dump](std::ostream& out, const std::string& role) {
    const MappedFile file(role == "expected" ? expected_file(dump, buffer.name)
                                             : observed_file(dump, buffer.name));
    write_npy(out, buffer, file.contents());
  };
  return group;
}

std::optional<Group> map_of(const DumpedOutput& output, const Path& dump) {
  const MappedFile observed(observed_file(dump, output.buffer.name));
  const MappedFile expected(expected_file(dump, output.buffer.name));
  const std::optional<std::string> png =
      error_map(output.buffer, observed.contents(), expected.contents(), output.tolerance);
  if (!png) return std::nullopt;
  Group group{.bytes = png->size()};
  group.files.push_back({.path = map_name(output.buffer), .role = "error_map"});
  group.write = [bytes = *png](std::ostream& out, const std::string&) { out << bytes; };
  return group;
}

// Or they could pass for this run's.
void clear_earlier_artifacts(const Path& folder, const Evidence& evidence) {
  std::vector<Path> files;
  for (const PlannedBuffer& buffer : evidence.buffers) {
    if (!buffer.is_output()) continue;
    for (const char* role : array_roles) files.push_back(folder / array_name(buffer, role));
    files.push_back(folder / map_name(buffer));
  }
  for (const Path& file : files) require_no_source(file, evidence);
  for (const Path& file : files) ::unlink(file.c_str());
}

}  // namespace

std::vector<DumpedOutput> dumped_outputs_of(const Workload& workload, const Baseline& baseline) {
  std::vector<DumpedOutput> outputs;
  for (std::size_t at = 0; at < workload.buffers.size(); ++at) {
    PlannedBuffer buffer = workload.buffers[at];
    buffer.layout = Layout::row_major(buffer.layout.shape);
    if (buffer.is_output()) {
      outputs.push_back({.buffer = std::move(buffer), .tolerance = baseline.buffers[at].tolerance});
    }
  }
  return outputs;
}

void write_artifacts(std::span<const DumpedOutput> outputs, const Path& dump_folder,
                     const Path& folder, Evidence& evidence) {
  clear_earlier_artifacts(folder, evidence);
  std::vector<Group> groups;
  for (const DumpedOutput& output : outputs) {
    groups.push_back(arrays_of(output.buffer, dump_folder));
    if (auto map = map_of(output, dump_folder)) groups.push_back(std::move(*map));
  }
  std::ranges::stable_sort(groups, {}, &Group::bytes);
  std::uint64_t room = evidence.bounds.artifact_bytes;
  for (const Group& group : groups) {
    const bool fits = group.bytes <= room &&
                      evidence.artifacts.size() + group.files.size() <= evidence.bounds.artifacts;
    if (fits) room -= group.bytes;
    for (const FileRecord& file : group.files) {
      if (!fits) {
        evidence.omitted_artifacts.push_back(file.path);
        continue;
      }
      // A buffer's name is an identifier, so this is in the folder.
      replace_entry(folder / file.path, [&](std::ostream& out) { group.write(out, file.role); });
      evidence.artifacts.push_back(record_of(folder / file.path, file.path, file.role));
    }
  }
}

}  // namespace burnish::probe
