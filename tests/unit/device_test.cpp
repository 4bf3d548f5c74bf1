// The contract that every backend keeps, on the real drivers.
#include <cmath>
#include <cstring>
#include <numeric>
#include <thread>

#include "compile/compiler.hpp"
#include "device/backends.hpp"
#include "measure/inputs.hpp"
#include "measure/inspector.hpp"
#include "support.hpp"

namespace burnish {
namespace {

struct Target {
  const char* name;
  Backend backend;
  bool is_gpu;
  const char* source;
};

constexpr const char* opencl_source =
    "__kernel void add(__global int* x, short y) { x[get_global_id(0)] += y; }";
constexpr std::array targets{
    Target{.name = "cpu",
           .backend = Backend::cpu,
           .is_gpu = false,
           .source = "void add(int* x, short y) { for (int i = 0; i < 64; ++i) x[i] += y; }"},
    Target{.name = "opencl", .backend = Backend::opencl, .is_gpu = false, .source = opencl_source},
    Target{
        .name = "opencl_gpu", .backend = Backend::opencl, .is_gpu = true, .source = opencl_source},
    Target{.name = "cuda_gpu",
           .backend = Backend::cuda,
           .is_gpu = true,
           .source = "__global__ void add(int* x, short y) { x[blockIdx.x * blockDim.x + "
                     "threadIdx.x] += y; }"}};

class DeviceContract : public testing::TestWithParam<std::size_t> {
 protected:
  void SetUp() override {
    static const TemporaryFolder folder;  // PoCL reads its folder's name only once.
    const Target& target = targets.at(GetParam());
    // Made first, so that PoCL keeps its files there.
    static const auto confined = make_opencl_compiler({}, folder.path());
    for (const DeviceInfo& info : list_devices(target.backend).devices) {
      if (info.is_host == target.is_gpu || device_) continue;
      device_ = open_device(info);
      compiler_ = make_compiler(info, {.own = folder.path(), .common = folder.path()});
    }
    ASSERT_TRUE(device_ || !target.is_gpu || !environment_value("BURNISH_REQUIRE_GPU"))
        << "no such GPU";
    if (!device_) GTEST_SKIP() << "no device for " << target.name;
  }

  Device& device() { return *device_; }
  Compiler& compiler() { return *compiler_; }

  Span allocate(std::size_t bytes) {
    return {.memory = memory_.emplace_back(device_->allocate(bytes)).get(), .bytes = bytes};
  }

  template <class Word>
  std::vector<Word> read(Span span) {
    std::vector<Word> words(span.bytes / sizeof(Word));
    device_->copy_out(reinterpret_cast<std::byte*>(words.data()), span);
    return words;
  }

 private:
  std::unique_ptr<Device> device_;
  std::unique_ptr<Compiler> compiler_;
  std::vector<std::unique_ptr<Memory>> memory_;
};

TEST_P(DeviceContract, CopiesAtOffsets) {
  const Span first = allocate(8192);
  const Span second = allocate(8192);
  std::vector<std::uint8_t> bytes(100);
  std::iota(bytes.begin(), bytes.end(), 1);
  device().copy_in(first.part(3, 100), reinterpret_cast<const std::byte*>(bytes.data()));
  device().copy(second.part(5001, 100), first.part(3, 100));
  EXPECT_EQ(read<std::uint8_t>(second.part(5001, 100)), bytes);
}

TEST_P(DeviceContract, FillsRowsOfEveryWidth) {
  const Span span = allocate(4096);
  for (const ElementType type :
       {ElementType::u8, ElementType::u16, ElementType::u32, ElementType::u64}) {
    const std::size_t size = size_of(type);
    const Scalar value{.type = type, .bits = 0x0807060504030201U >> (64 - 8 * size)};
    fill_all(device(), span, {.type = ElementType::u8});
    device().fill(span, {.offset = 1, .length = 3, .rows = 4, .pitch = 7}, value);
    std::vector<std::byte> expected(span.bytes);
    for (std::size_t at = 0; at < 12; ++at) {
      std::memcpy(&expected[(1 + at / 3 * 7 + at % 3) * size], value.data(), size);
    }
    EXPECT_EQ(read<std::byte>(span), expected) << name_of(type);
  }
}

TEST_P(DeviceContract, LaunchesAndTimesWhatItsCompilerBuilt) {
  const Compiled compiled = compiler().compile({.device = device().info(),
                                                .file_name = "add",
                                                .text = targets.at(GetParam()).source,
                                                .source_folder = "/",
                                                .entries = {"add"}});
  ASSERT_TRUE(compiled.binary) << compiled.log;
  const Entry& entry = compiled.binary->entries.at(0);
  ASSERT_EQ(entry.signature.size(), 2U);
  EXPECT_EQ(entry.signature[0].kind, ParameterType::Kind::pointer);
  EXPECT_EQ(entry.signature[1].element, ElementType::i16);

  const auto module = device().load(compiled.binary->code);
  const Span whole = allocate(8192);
  fill_all(device(), whole, {.type = ElementType::i32, .bits = 10});
  const std::array<Argument, 2> arguments{whole.part(4096, 256),
                                          encode(ElementType::i16, -3).value()};
  Function& function = module->function(entry.function);
  const auto launch = [&] {
    device().launch(function, {.grid = {2, 1, 1}, .block = {32, 1, 1}}, arguments);
  };
  launch();
  device().wait();
  // More than a stream's queue holds.
  const Seconds time = device().time([&] {
    for (int count = 0; count < 2999; ++count) launch();
  });
  EXPECT_GT(time, Seconds(0));
  std::vector<int> expected(66, 10 - 3 * 3000);
  expected.front() = expected.back() = 10;
  EXPECT_EQ(read<int>(whole.part(4092, 264)), expected);

  // However late the host is with a launch, that is not the device's time.
  if (device().info().id.backend == Backend::cpu) return;
  const auto dawdle = [&] {
    std::this_thread::sleep_for(Milliseconds(500));
    launch();
  };
  EXPECT_LT(device().time(dawdle), Milliseconds(400));
}

TEST_P(DeviceContract, RefusesMoreMemoryThanItHasAndCarriesOn) {
  EXPECT_THROW(fill_all(device(), allocate(std::size_t{1} << 50).part(0, 1), {}), DeviceError);
  EXPECT_NO_THROW(device().wait());
}

// A strided output on the device, holding just what is expected of it.
class ScreenedOutput {
 public:
  ScreenedOutput(Device& device, ElementType type, const std::string& screen)
      : workload_{.buffers = {{{.name = "x",
                                .type = type,
                                .layout = {.shape = {9, 50}, .strides = {64, 1}},
                                .access = Access::readwrite},
                               {},
                               RandomFill{.low = 10, .high = 100},
                               {},
                               {}}}},
        fixture_(workload_, file_.get(), 0),
        rig_(device, workload_, fixture_) {
    generate_inputs(workload_, fixture_);
    screen_.emplace(rig_, ScreenBinaries{{type, screen}});
  }

  bool passes_with(std::ptrdiff_t offset, Exact change) {
    const GuardedBuffer& buffer = rig_.buffers()[0];
    const ElementType type = buffer.spec().type;
    const Span element =
        buffer.whole().part(buffer.data().offset + offset * size_of(type), size_of(type));
    rig_.load_inputs(0);
    Scalar before{.type = type};
    rig_.device().copy_out(reinterpret_cast<std::byte*>(&before.bits), element);
    fill_all(rig_.device(), element,
             encode(type, decode(before) + change).value_or(Scalar{.type = type}));
    std::vector<Inspection> inspections{{.buffer = &buffer,
                                         .want = fixture_.initial(0, 0),
                                         .tolerance = {.absolute = 2, .narrowest_absolute = 2}}};
    screen_->remove_clean(inspections);
    fill_all(rig_.device(), element, before);
    return inspections.empty();
  }

 private:
  Workload workload_;
  Descriptor file_ = create_memory_file("fixture", Fixture::bytes_for(workload_));
  Fixture fixture_;
  Rig rig_;
  std::optional<Screen> screen_;
};

TEST_P(DeviceContract, ScreensPassOnlyWhatIsRight) {
  if (device().info().id.backend == Backend::cpu) GTEST_SKIP() << "the CPU compares in place";
  using enum ElementType;
  for (const ElementType type : {f32, f64, f16, bf16, u8, i16, i64}) {
    SCOPED_TRACE(name_of(type));
    const Compiled compiled = compiler().compile(screen_unit(type, device().info(), {}));
    ASSERT_TRUE(compiled.binary) << compiled.log;
    ScreenedOutput output(device(), type, compiled.binary->code);
    constexpr std::ptrdiff_t last = 8 * 64 + 49;
    EXPECT_TRUE(output.passes_with(last, 0));
    EXPECT_EQ(output.passes_with(last, 1), type != i64);
    EXPECT_FALSE(output.passes_with(last, 3));
    EXPECT_FALSE(output.passes_with(0, NAN));
    for (const std::ptrdiff_t outside : {-1L, 50L, last + 1}) {
      EXPECT_FALSE(output.passes_with(outside, 1)) << outside;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, DeviceContract, testing::Range<std::size_t>(0, targets.size()),
                         [](const auto& test) { return targets.at(test.param).name; });

}  // namespace
}  // namespace burnish
