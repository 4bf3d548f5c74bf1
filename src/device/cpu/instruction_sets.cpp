#include "device/cpu/instruction_sets.hpp"

#ifdef __aarch64__
#include <sys/auxv.h>
#else
#include <cpuid.h>
#endif

#include <array>
#include <cstdint>
#include <map>

namespace burnish {
namespace {

// NOLINTBEGIN(modernize-use-designated-initializers): a table reads best in columns.
#ifdef __aarch64__

struct InstructionSet {
  const char* macro;
  unsigned long word;
  unsigned bit;
};

constexpr auto instruction_sets = std::to_array<InstructionSet>({
    {"__ARM_FEATURE_AES", AT_HWCAP, 3},
    {"__ARM_FEATURE_SHA2", AT_HWCAP, 6},
    {"__ARM_FEATURE_CRC32", AT_HWCAP, 7},
    {"__ARM_FEATURE_ATOMICS", AT_HWCAP, 8},
    {"__ARM_FEATURE_FP16_SCALAR_ARITHMETIC", AT_HWCAP, 9},
    {"__ARM_FEATURE_FP16_VECTOR_ARITHMETIC", AT_HWCAP, 10},
    {"__ARM_FEATURE_QRDMX", AT_HWCAP, 12},
    {"__ARM_FEATURE_JCVT", AT_HWCAP, 13},
    {"__ARM_FEATURE_COMPLEX", AT_HWCAP, 14},
    {"__ARM_FEATURE_RCPC", AT_HWCAP, 15},
    {"__ARM_FEATURE_SHA3", AT_HWCAP, 17},
    {"__ARM_FEATURE_DOTPROD", AT_HWCAP, 20},
    {"__ARM_FEATURE_SVE", AT_HWCAP, 22},
    {"__ARM_FEATURE_FP16_FML", AT_HWCAP, 23},
    {"__ARM_FEATURE_SVE2", AT_HWCAP2, 1},
    {"__ARM_FEATURE_FRINT", AT_HWCAP2, 8},
    {"__ARM_FEATURE_MATMUL_INT8", AT_HWCAP2, 13},
    {"__ARM_FEATURE_BF16_VECTOR_ARITHMETIC", AT_HWCAP2, 14},
    {"__ARM_FEATURE_SME", AT_HWCAP2, 23},
    {"__ARM_FEATURE_MOPS", AT_HWCAP2, 43},
});

struct Processor {
  static bool has(const InstructionSet& set) { return (::getauxval(set.word) >> set.bit & 1) != 0; }
};

#else

enum Register : std::uint8_t { eax, ebx, ecx, edx };

// The bits of XCR0 for registers that the system has to save.
constexpr unsigned ymm = 0x6;
constexpr unsigned zmm = 0xe6;
constexpr unsigned tiles = 0x60000;
constexpr unsigned apx = 0x80000;

struct InstructionSet {
  const char* macro;
  unsigned leaf;
  unsigned subleaf;
  Register word;
  unsigned bit;
  unsigned state;
};

constexpr auto instruction_sets = std::to_array<InstructionSet>({
    {"__SSE3__", 1, 0, ecx, 0, 0},
    {"__PCLMUL__", 1, 0, ecx, 1, 0},
    {"__SSSE3__", 1, 0, ecx, 9, 0},
    {"__FMA__", 1, 0, ecx, 12, ymm},
    {"__SSE4_1__", 1, 0, ecx, 19, 0},
    {"__SSE4_2__", 1, 0, ecx, 20, 0},
    {"__MOVBE__", 1, 0, ecx, 22, 0},
    {"__POPCNT__", 1, 0, ecx, 23, 0},
    {"__AES__", 1, 0, ecx, 25, 0},
    {"__AVX__", 1, 0, ecx, 28, ymm},
    {"__F16C__", 1, 0, ecx, 29, ymm},
    {"__RDRND__", 1, 0, ecx, 30, 0},
    {"__BMI__", 7, 0, ebx, 3, 0},
    {"__AVX2__", 7, 0, ebx, 5, ymm},
    {"__BMI2__", 7, 0, ebx, 8, 0},
    {"__AVX512F__", 7, 0, ebx, 16, zmm},
    {"__AVX512DQ__", 7, 0, ebx, 17, zmm},
    {"__RDSEED__", 7, 0, ebx, 18, 0},
    {"__ADX__", 7, 0, ebx, 19, 0},
    {"__AVX512IFMA__", 7, 0, ebx, 21, zmm},
    {"__CLFLUSHOPT__", 7, 0, ebx, 23, 0},
    {"__CLWB__", 7, 0, ebx, 24, 0},
    {"__AVX512CD__", 7, 0, ebx, 28, zmm},
    {"__SHA__", 7, 0, ebx, 29, 0},
    {"__AVX512BW__", 7, 0, ebx, 30, zmm},
    {"__AVX512VL__", 7, 0, ebx, 31, zmm},
    {"__AVX512VBMI__", 7, 0, ecx, 1, zmm},
    {"__AVX512VBMI2__", 7, 0, ecx, 6, zmm},
    {"__GFNI__", 7, 0, ecx, 8, 0},
    {"__VAES__", 7, 0, ecx, 9, ymm},
    {"__VPCLMULQDQ__", 7, 0, ecx, 10, ymm},
    {"__AVX512VNNI__", 7, 0, ecx, 11, zmm},
    {"__AVX512BITALG__", 7, 0, ecx, 12, zmm},
    {"__AVX512VPOPCNTDQ__", 7, 0, ecx, 14, zmm},
    {"__MOVDIRI__", 7, 0, ecx, 27, 0},
    {"__MOVDIR64B__", 7, 0, ecx, 28, 0},
    {"__AVX512VP2INTERSECT__", 7, 0, edx, 8, zmm},
    {"__AMX_BF16__", 7, 0, edx, 22, tiles},
    {"__AVX512FP16__", 7, 0, edx, 23, zmm},
    {"__AMX_TILE__", 7, 0, edx, 24, tiles},
    {"__AMX_INT8__", 7, 0, edx, 25, tiles},
    {"__AVXVNNI__", 7, 1, eax, 4, ymm},
    {"__AVX512BF16__", 7, 1, eax, 5, zmm},
    {"__AMX_FP16__", 7, 1, eax, 21, tiles},
    {"__AVXIFMA__", 7, 1, eax, 23, ymm},
    {"__AVXVNNIINT8__", 7, 1, edx, 4, ymm},
    {"__AVXNECONVERT__", 7, 1, edx, 5, ymm},
    {"__AVXVNNIINT16__", 7, 1, edx, 10, ymm},
    {"__APX_F__", 7, 1, edx, 21, apx},
    {"__AVX10_2__", 0x24, 0, ebx, 1, zmm},
    {"__LZCNT__", 0x80000001, 0, ecx, 5, 0},
    {"__SSE4A__", 0x80000001, 0, ecx, 6, 0},
    {"__XOP__", 0x80000001, 0, ecx, 11, ymm},
    {"__FMA4__", 0x80000001, 0, ecx, 16, ymm},
    {"__TBM__", 0x80000001, 0, ecx, 21, 0},
});

class Processor {
 public:
  Processor() {
    constexpr unsigned has_xgetbv = 1U << 27;
    if ((leaf(1, 0)[ecx] & has_xgetbv) != 0) asm("xgetbv" : "=a"(saved_state_) : "c"(0) : "edx");
  }

  bool has(const InstructionSet& set) {
    return (leaf(set.leaf, set.subleaf)[set.word] >> set.bit & 1) != 0 &&
           (saved_state_ & set.state) == set.state;
  }

 private:
  // Each is asked for once: in a virtual machine, that takes microseconds.
  const std::array<unsigned, 4>& leaf(unsigned number, unsigned subleaf) {
    const auto [entry, is_new] = leaves_.try_emplace({number, subleaf});
    auto& [a, b, c, d] = entry->second;
    if (is_new) __get_cpuid_count(number, subleaf, &a, &b, &c, &d);
    return entry->second;
  }

  std::map<std::pair<unsigned, unsigned>, std::array<unsigned, 4> > leaves_;
  unsigned saved_state_ = 0;
};

#endif
// NOLINTEND(modernize-use-designated-initializers)

}  // namespace

std::vector<std::string> known_instruction_sets() {
  std::vector<std::string> macros;
  macros.reserve(instruction_sets.size());
  for (const InstructionSet& set : instruction_sets) macros.emplace_back(set.macro);
  return macros;
}

std::vector<std::string> usable_instruction_sets() {
  Processor processor;
  std::vector<std::string> macros;
  for (const InstructionSet& set : instruction_sets) {
    if (processor.has(set)) macros.emplace_back(set.macro);
  }
  return macros;
}

}  // namespace burnish
