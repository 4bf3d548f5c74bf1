#include "measure/fixture.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "device/host.hpp"

namespace burnish {
namespace {

int resized(int file, std::size_t bytes) {
  if (::ftruncate(file, static_cast<off_t>(bytes)) != 0) throw_errno("make room for the inputs");
  return file;
}

}  // namespace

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

Fixture::Fixture(const Workload& workload, int memory_file)
    : places_(workload),
      mapping_(places_.total_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE,
               resized(memory_file, places_.total_bytes)) {}

void Fixture::seal() const { mapping_.protect(PROT_READ); }

}  // namespace burnish
