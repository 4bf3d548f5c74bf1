// A workload's inputs and expected outputs, in a memory file that outlives any one worker.
#pragma once

#include "measure/workload.hpp"

namespace burnish {

class Fixture {
 public:
  static std::size_t bytes_for(const Workload& workload);

  // The file has room for it at that offset.
  Fixture(const Workload& workload, int memory_file, std::size_t offset);

  // Each is laid out as the buffer is. The two sets share what is the same in both.
  std::span<std::byte> initial(std::size_t input_set, std::size_t buffer) const {
    return part(places_.initial.at(input_set)[buffer]);
  }
  std::span<std::byte> expected(std::size_t input_set, std::size_t buffer) const {
    return part(places_.expected.at(input_set)[buffer]);
  }

  // From here on, a stray write in this process cannot reach it.
  void seal() const;

 private:
  struct Place {
    std::size_t offset = 0;
    std::size_t bytes = 0;
  };
  struct Places {
    explicit Places(const Workload& workload);

    PerInputSet<std::vector<Place>> initial;
    PerInputSet<std::vector<Place>> expected;
    std::size_t total_bytes = 0;
  };

  std::span<std::byte> part(Place place) const {
    return mapping_.bytes().subspan(place.offset, place.bytes);
  }

  Places places_;
  Mapping mapping_;
};

}  // namespace burnish
