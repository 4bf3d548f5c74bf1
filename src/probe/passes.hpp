// The passes that look at the unchanged kernel on the problem as it was given.
#pragma once

#include "probe/evidence.hpp"
#include "probe/testbed.hpp"

namespace burnish::probe {

Pass adapter_pass(const Adapter& adapter, AdapterPolicy policy);
Pass compile_pass(Testbed& base, Specimen& kernel);
Pass guards_pass(Testbed& base, Specimen& kernel);
// Leaves the outputs in `dump_folder`, unless that is empty.
Pass reference_pass(Testbed& base, Specimen& kernel, const Path& dump_folder);
Pass repeat_pass(Testbed& base, Specimen& kernel, Scrutiny scrutiny);
Pass strict_pass(Testbed& base, Specimen& kernel);

constexpr std::string_view not_bit_identical = "not_bit_identical";  // A code that still passes.

// The pass that an exam's result amounts to. Its readings are those of the worst element, if the
// exam reported any.
Pass pass_from(std::string name, const Measurement& measurement);
Pass failed_pass(std::string name, const Fault& fault);

// The exam that reports on the outputs, and dumps them unless the folder is empty.
Exam reporting_exam(const Testbed& testbed, const Path& dump_folder);

}  // namespace burnish::probe
