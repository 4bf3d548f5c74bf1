// The results of a finished run, from any tuner, to replay a search against.
#pragma once

#include <map>
#include <unordered_map>

#include "measure/trial.hpp"
#include "space/space.hpp"

namespace burnish {

constexpr std::size_t max_recording_bytes = std::size_t{2} << 30;  // Once unpacked.

struct RecordedTrial {
  std::size_t row = 0;  // Among the file's data rows, from zero.
  Point point{};
  std::optional<Milliseconds> time{};  // Nothing, if it failed.
  Milliseconds compile_time{};
  Milliseconds measure_time{};
};

// Kernels and values are sorted, so that the order of a file's rows tells a strategy nothing.
struct Recording {
  std::vector<Kernel> kernels{};  // Names alone.
  std::vector<std::vector<Axis>> axes{};
  std::vector<RecordedTrial> trials{};

  Space space() const;  // It refers to the recording.
  std::vector<NamedValue> parameters_of(const Point& point) const;
};

class RecordingBuilder {
 public:
  // Fills in the trial's point. False if the kernel's earlier trials had other parameters.
  bool add(const std::string& kernel, std::span<const NamedValue> parameters, RecordedTrial trial);
  Recording finish(const Location& file) &&;

 private:
  struct Part {
    std::size_t number = 0;
    std::vector<Axis> axes{};
    std::vector<std::unordered_map<std::string, std::uint32_t>> positions{};
  };

  std::map<std::string, Part> parts_;
  std::vector<RecordedTrial> trials_;
};

// The number or boolean that the text spells, or else the text. Throws a ValueError if too long.
Value value_spelled(std::string_view text);

}  // namespace burnish
