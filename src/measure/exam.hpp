// An exam is a few checked runs that are not timed, and that say more than a trial's verdict does.
#pragma once

#include "measure/inspector.hpp"

namespace burnish {

struct ExamRun {
  std::size_t input_set = 0;
  Poison poison = Poison::invalid;
  bool prepares = true;  // If not, it relies on the `once` stages of the run before.
};

// It ends at the first run that fails.
struct Exam {
  std::vector<ExamRun> runs{ExamRun()};
  Scrutiny scrutiny = Scrutiny::memory;
  // An output of which one element is moved just outside the tolerance, after each run.
  std::optional<std::string> spoiled{};
  bool takes_digests = false;
  // If set, the last run's outputs are reported, each with up to so many wrong elements.
  std::optional<std::size_t> listed_elements{};
  Path dump_folder{};
  std::vector<std::string> dumped{};  // The buffers to put there, as the last run left them.
};

// The files in a dump. Each holds raw elements in row-major order; only outputs have the second.
Path observed_file(const Path& dump_folder, const std::string& buffer);
Path expected_file(const Path& dump_folder, const std::string& buffer);

struct ElementReport {
  std::string position{};  // "[3, 17]"
  double expected = 0;
  double observed = 0;
  double allowed = 0;

  double error() const;
};

// Infinite if one is NaN or infinite and the other is not its like.
double error_between(Exact observed, Exact expected);

struct OutputReport {
  std::string name{};
  std::size_t elements = 0;
  std::size_t wrong_elements = 0;
  ElementReport worst{};  // The first wrong element; if all are right, that with the largest error.
  std::vector<ElementReport> first_wrong{};
};

struct Findings {
  Seconds longest_run{};
  std::vector<Digest> digests{};  // Of the outputs, for each run that passed.
  std::vector<OutputReport> outputs{};
};

// Does to a rig's present contents what an exam asks for, if it does. Borrows all three.
class Examiner {
 public:
  Examiner(Rig& rig, std::span<const Expectation> expectations, const Exam& exam)
      : rig_(&rig), expectations_(expectations), exam_(&exam) {}

  void spoil() const;
  void add_digest(Findings& findings) const;
  void report(Findings& findings) const;
  void dump(std::span<const GuardedBuffer> scratch) const;

 private:
  const std::byte* expected(std::size_t index) const;

  Rig* rig_;
  std::span<const Expectation> expectations_;
  const Exam* exam_;
};

}  // namespace burnish
