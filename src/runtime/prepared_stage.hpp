// One entry, loaded for one shape, with the memory that it owns.
#pragma once

#include "plan/executor.hpp"
#include "runtime/late_scalars.hpp"
#include "runtime/selector.hpp"

namespace burnish::runtime {

struct FixedBuffer {
  std::string_view name{};
  const void* data = nullptr;
  std::size_t bytes = 0;
  bool is_on_device = false;
  bool is_lent = false;  // It may be used in place.
};

// Whether a stage keeps the memory that it needs to run its `once` stages again.
enum class Fixity : std::uint8_t { final, replaceable };

// A buffer that each launch is given.
struct Port {
  const BufferSpec* spec = nullptr;
  const PlannedBuffer* planned = nullptr;  // Null if this shape does without it.
  std::size_t bytes = 0;
  std::size_t alignment = 1;
  Memory* memory = nullptr;
  Extent extent{};  // In the present launch.
};

// A fixed buffer whose Memory points, for now, at the caller's.
struct Loan {
  Memory* memory = nullptr;
  std::uint64_t own_handle = 0;
  Extent extent{};
};

// What an entry's expressions see, with the scalars at their defaults.
Scope scope_of(const Selector& selector, const Shape& shape);

// The caller's mistakes are InputErrors.
class PreparedStage : public Pinned {
 public:
  // Borrows the selector. Takes the best entry that the device can launch.
  PreparedStage(const Selector& selector, const Query& query, Attachment attachment,
                std::span<const FixedBuffer> fixed, Fixity fixity = Fixity::final);
  ~PreparedStage() override;

  const Rating& pick() const { return pick_; }
  std::span<const Port> ports() const { return ports_; }
  std::size_t owned_bytes() const { return owned_bytes_; }

  const Plan& plan() const { return plan_; }
  Device& device() const { return *device_; }
  void use_queue(void* queue) { device_->use_queue(queue); }
  // Any of them. If one is refused, none is replaced.
  void set_fixed(std::span<const FixedBuffer> fixed);
  void launch(std::span<void* const> buffers, std::span<const double> scalars);
  void wait_for_launches() noexcept;  // On whichever queues they went to.

 private:
  std::vector<ArgumentOrigin> load(const Scope& shape);
  std::unique_ptr<Module> load_module(const Code& code, const Binary& binary);
  void allocate();
  void check_fixed(std::span<const FixedBuffer> fixed) const;
  void require_all_fixed(std::span<const FixedBuffer> fixed) const;
  void take_fixed(std::span<const FixedBuffer> fixed);
  void end_loan(const Memory* memory);
  void connect_ports();
  void free_packed_inputs();
  void unload();
  [[noreturn]] static void refuse(const Port& port, std::uint64_t handle);

  Fixity fixity_;
  std::unique_ptr<Device> device_;
  Rating pick_;
  Plan plan_;
  std::vector<std::unique_ptr<Module>> modules_;
  std::vector<std::unique_ptr<Memory>> memory_;  // For each of the plan's buffers.
  std::vector<Span> spans_;
  std::size_t owned_bytes_ = 0;
  std::optional<Executor> executor_;
  std::optional<LateScalars> scalars_;
  std::vector<Loan> loans_;
  std::vector<Port> ports_;
  std::vector<std::pair<const Port*, const Port*>> kept_apart_;
};

}  // namespace burnish::runtime
