#include "worker/compile_pool.hpp"

#include <algorithm>

#include "device/host.hpp"

namespace burnish {
namespace {

constexpr std::size_t results_kept_in_memory = 64;
constexpr int jobs_per_process = 500;  // Compilers in drivers leak.

// Half the machine at most, and enough for a heavy compile at least.
std::int64_t memory_share(std::int64_t jobs) {
  return std::min(usable_memory() / 2,
                  std::max(usable_memory() / (2 * jobs), std::int64_t{4} << 30));
}

}  // namespace

CompilePool::CompilePool(Supervisor& supervisor, const CompileOptions& options)
    : supervisor_(&supervisor),
      cache_(CompileCache::from_environment()),
      slots_(static_cast<std::size_t>(options.jobs.value_or(usable_cores()))) {
  limits_ = {.time = options.timeout,
             .memory_bytes = options.memory_bytes.value_or(memory_share(std::ssize(slots_)))};
  supervisor.on_wake([this] { advance(); });
}

Helper& CompilePool::helper_in(Slot& slot, const DeviceInfo& device) {
  const Role role = device.id.backend == Backend::cuda ? Role::cuda_compiler : Role::compiler;
  if (!slot.helper || !slot.helper->is_alive() || slot.jobs_done >= jobs_per_process) {
    slot = {.helper = std::make_unique<Helper>(*supervisor_, role), .job = nullptr};
  }
  return *slot.helper;
}

Toolchain CompilePool::toolchain(const DeviceInfo& device) {
  while (slots_.front().job) supervisor_->wait();
  Answer answer =
      helper_in(slots_.front(), device).call(DescribeToolchain{device}, {.time = Seconds(60)});
  return std::get<Toolchain>(reply_in(std::move(answer), "the compiler"));
}

std::optional<Compiled> CompilePool::find_cached(Digest key) const {
  auto bytes = cache_.get(key);
  if (!bytes) return std::nullopt;
  return std::get<Compiled>(decode_reply(std::move(*bytes)));
}

std::shared_ptr<const CompileJob> CompilePool::submit(Unit unit) {
  for (; finished_.size() > results_kept_in_memory; finished_.pop_front()) {
    known_.erase(finished_.front());
  }
  const Digest key = unit.key;
  if (const auto known = known_.find(key); known != known_.end()) return known->second;
  auto job =
      std::make_shared<CompileJob>(CompileJob{.unit = std::move(unit), .result = find_cached(key)});
  known_[key] = job;
  if (job->result) {
    ++counts_.from_cache;
    finished_.push_back(key);
  } else {
    queue_.push_back(job);
    advance();
  }
  return job;
}

void CompilePool::cancel_all() {
  queue_.clear();
  for (Slot& slot : slots_) slot = {};
  std::erase_if(known_, [](const auto& entry) { return !entry.second->result; });
}

void CompilePool::set_paused(bool is_paused) {
  for (Slot& slot : slots_) {
    if (slot.helper) slot.helper->set_paused(is_paused);
    if (pause_) slot.paused += pause_->elapsed();
  }
  pause_ = is_paused ? std::optional(Stopwatch()) : std::nullopt;
  advance();
}

void CompilePool::advance() {
  if (pause_) return;
  for (Slot& slot : slots_) {
    if (slot.job) {
      if (auto answer = slot.helper->take_answer()) finish(slot, std::move(*answer));
    }
    if (slot.job || queue_.empty()) continue;
    helper_in(slot, queue_.front()->unit.device).send(queue_.front()->unit, limits_);
    slot.job = std::move(queue_.front());
    slot.paused = {};
    queue_.pop_front();
  }
}

void CompilePool::finish(Slot& slot, Answer answer) {
  Compiled compiled;
  if (const auto* death = std::get_if<Death>(&answer)) {
    compiled = {.log = "error: the compiler " + death->text(),
                .timed_out = death->cause == Death::Cause::out_of_time,
                .is_repeatable = false};
    if (compiled.timed_out) compiled.time = limits_.time;
  } else {
    compiled = std::get<Compiled>(reply_in(std::move(answer), "the compiler"));
    compiled.time = std::max(compiled.time - slot.paused, Seconds(0));
  }
  if (!compiled.binary) supervisor_->janitor().require_disk_space();
  before_keeping_();

  const std::shared_ptr<CompileJob> job = std::exchange(slot.job, nullptr);
  if (compiled.is_repeatable) cache_.put(job->unit.key, encode_message(Reply(compiled)));
  // One that hung is remembered for the whole run, so that it costs its deadline only once.
  if (!compiled.timed_out) finished_.push_back(job->unit.key);
  ++slot.jobs_done;
  ++counts_.compiled;
  counts_.time += compiled.time;
  job->result = std::move(compiled);
}

}  // namespace burnish
