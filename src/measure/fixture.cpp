#include "measure/fixture.hpp"

#include <sys/mman.h>

#include "device/host.hpp"

namespace burnish {

Fixture::Places::Places(const Workload& workload) {
  for (const WorkloadBuffer& buffer : workload.buffers) {
    const auto add = [&](PerInputSet<std::vector<Place>>& places, bool exists, bool differs) {
      Place place;
      for (std::size_t set = 0; set < input_set_count; ++set) {
        if (exists && (set == 0 || differs)) {
          place = {.offset = total_bytes, .bytes = buffer.bytes()};
          total_bytes += round_up(place.bytes, allocation_alignment);
        }
        places.at(set).push_back(place);
      }
    };
    add(initial, buffer.is_input(), workload.second_set_differs && buffer.is_random());
    add(expected, buffer.is_output(), workload.second_set_differs);
  }
}

std::size_t Fixture::bytes_for(const Workload& workload) { return Places(workload).total_bytes; }

Fixture::Fixture(const Workload& workload, int memory_file, std::size_t offset)
    : places_(workload),
      mapping_(places_.total_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, memory_file,
               offset) {}

void Fixture::seal() const { mapping_.protect(PROT_READ); }

}  // namespace burnish
