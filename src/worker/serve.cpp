#include "worker/serve.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "compile/compiler.hpp"
#include "compile/pocl.hpp"
#include "core/overloaded.hpp"
#include "device/backends.hpp"
#include "measure/inputs.hpp"
#include "worker/janitor.hpp"
#include "worker/protocol.hpp"

namespace burnish {
namespace {

struct OpenedBench {
  std::size_t fixture = 0;
  std::unique_ptr<Bench> bench;
};

// Does one request at a time. What it opens stays open for the next.
class Server {
 public:
  explicit Server(const Path& run_folder)
      : folders_{.own = run_folder / std::to_string(::getpid()), .common = run_folder},
        heartbeat_(sizeof(Heartbeat), PROT_READ | PROT_WRITE, MAP_SHARED, helper_heartbeat) {
    opencl::confine_pocl_to(folders_.own / "pocl");
  }

  Reply answer(std::string request) {
    try {
      std::filesystem::create_directory(folders_.own);
      return std::visit([&](const auto& each) { return Reply(serve(each)); },
                        decode_request(std::move(request)));
    } catch (const InputError& error) {
      return Refusal{.is_input_error = true, .message = error.what()};
    } catch (const std::exception& error) {
      return Refusal{.message = error.what()};
    }
  }

 private:
  static Inventory serve(const ListDevices& request) { return list_devices(request.backend); }
  Toolchain serve(const DescribeToolchain& request) {
    return compiler_for(request.device).toolchain();
  }
  Compiled serve(const Unit& unit) {
    return run_compiler(compiler_for(unit.device), unit, folders_);
  }

  Done serve(const MakeInputs& request) {
    generate_inputs(request.fixture.workload, fixture_at(request.fixture));
    device_for(request.device);
    return {};
  }

  Baseline serve(const Establish& request) {
    const auto& [place, reference] = request;
    return establish_baseline(place.workload, fixture_at(place), reference,
                              reference ? &device_for(reference->device) : nullptr, pulse());
  }

  Done serve(const Release& request) {
    std::erase_if(benches_,
                  [&](const auto& entry) { return entry.second.fixture == request.fixture; });
    fixtures_.erase(request.fixture);
    return {};
  }

  Done serve(const OpenBench& request) {
    const Fixture& fixture =
        fixture_at({.offset = request.fixture, .workload = request.setup.workload});
    fixture.seal();
    auto bench =
        std::make_unique<Bench>(device_for(request.device), request.setup, fixture, pulse());
    benches_[request.bench] = {.fixture = request.fixture, .bench = std::move(bench)};
    return {};
  }

  Measurement serve(const OnBench& request) {
    if (std::exchange(last_bench_, request.bench) != request.bench) {
      for (const auto& [id, device] : devices_) device->forget_kernels();
    }
    Bench& bench = *benches_.at(request.bench).bench;
    return std::visit(Overloaded{[&](const Check& step) {
                                   return bench.check(step.slot, step.candidate, step.deadlines);
                                 },
                                 [&](const Time& step) {
                                   return bench.time(step.slot, step.plan, step.inspects);
                                 },
                                 [&](const Recheck& step) { return bench.recheck(step.slot); },
                                 [&](const Examine& step) {
                                   return bench.examine(step.candidate, step.deadlines, step.exam);
                                 }},
                      request.step);
  }

  const Fixture& fixture_at(const FixturePlace& place) {
    return fixtures_.try_emplace(place.offset, place.workload, helper_fixture, place.offset)
        .first->second;
  }

  Compiler& compiler_for(const DeviceInfo& device) {
    auto& compiler = compilers_[device.id];
    if (!compiler) compiler = make_compiler(device, folders_);
    return *compiler;
  }

  Device& device_for(const DeviceInfo& info) {
    auto& device = devices_[info.id];
    if (!device) device = open_device(info);
    return *device;
  }

  Pulse pulse() {
    return [heartbeat = reinterpret_cast<Heartbeat*>(heartbeat_.bytes().data())](
               std::optional<Seconds> allowed) {
      ++heartbeat->step;
      heartbeat->allowed_seconds = allowed.value_or(Seconds(0)).count();
    };
  }

  CompilerFolders folders_;
  Mapping heartbeat_;
  std::map<DeviceId, std::unique_ptr<Compiler>> compilers_;
  std::map<DeviceId, std::unique_ptr<Device>> devices_;
  std::map<std::size_t, Fixture> fixtures_;
  std::map<std::size_t, OpenedBench> benches_;
  std::size_t last_bench_ = 0;
};

void become_expendable() {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{.rlim_cur = 1, .rlim_max = 1};  // Unlike zero, one also stops piped dumps.
  ::setrlimit(RLIMIT_CORE, &no_core);
  const Descriptor score(::open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  write_all(score.get(), "1000");  // If memory runs out, we go before the tuner.
  for (const int descriptor : {helper_socket, helper_heartbeat, helper_fixture}) {
    ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  }
}

[[noreturn]] void serve_requests(const Path& folder) {
  become_expendable();
  Server server(folder);
  Channel channel{Descriptor(helper_socket)};
  while (auto request = channel.receive()) {
    channel.send(encode_message(server.answer(std::move(*request))));
  }
  ::_exit(0);  // Without destructors, which could run a candidate's code.
}

}  // namespace

void serve_if_helper(std::span<char* const> arguments) {
  if (arguments.size() != 4 || arguments[1] != helper_flag) return;
  const std::string role = arguments[2];
  ::prctl(PR_SET_NAME, ("burnish-" + role).c_str());
  if (role == "janitor") {
    run_janitor(arguments[3]);
    ::_exit(0);
  }
  if (role == "compiler") {  // The worker's checks go first.
    ::setpriority(PRIO_PROCESS, 0, ::getpriority(PRIO_PROCESS, 0) + 5);
  }
  serve_requests(arguments[3]);
}

}  // namespace burnish
