#include "measure/screen.hpp"

#include <array>

#include "core/format.hpp"

namespace burnish {
namespace {

constexpr std::size_t flag_count = 2 * max_recipe_items;  // A clock can add a spare for each.
constexpr std::size_t flag_bytes = flag_count * sizeof(std::uint32_t);

Scalar count_of(std::size_t count) { return {.type = ElementType::u64, .bits = count}; }

}  // namespace

Unit screen_unit(ElementType type, const DeviceInfo& device, const Toolchain& toolchain) {
  const std::map<std::size_t, std::string> words{
      {1, "char"}, {2, "short"}, {4, "int"}, {8, "long"}};
  Unit unit{
      .device = device,
      .file_name = "screen",
      .text =
#include "measure/screen.cl.inc"
          ,
      .macros = {{"TYPE_" + name_of(type), "1"}, {"WORD", "unsigned " + words.at(size_of(type))}},
      .entries = {"screen"}};
  unit.key = key_of(unit, toolchain, digest_of(unit.text));
  return unit;
}

Geometry geometry_to_fill(const DeviceInfo& device) {
  return {.grid = {32 * device.cores, 1, 1},
          .block = {std::min<std::int64_t>(256, device.max_threads), 1, 1}};
}

Screen::Screen(Rig& rig, const ScreenBinaries& binaries) : rig_(&rig) {
  if (binaries.empty()) return;
  for (const auto& [type, binary] : binaries) modules_[type] = rig.device().load(binary);
  flags_ = rig.device().allocate(flag_bytes);
  rig.keep_fixture_on_device();
}

bool Screen::enqueue(const Inspection& inspection, std::size_t flag) {
  const GuardedBuffer& buffer = *inspection.buffer;
  const ElementType type = buffer.spec().type;
  const auto module = modules_.find(type);
  const auto want = rig_->device_copy_of(inspection.want);
  const auto used = rig_->device_copy_of(buffer.used_offsets());
  if (module == modules_.end() || !want || !used) return false;

  const auto bound = [&](double value) {
    const ElementType real = type == ElementType::f64 ? type : ElementType::f32;
    return encode(real, value * clear_margin).value_or(Scalar{.type = real});
  };
  const std::size_t size = size_of(type);
  const auto arguments = std::to_array<Argument>(
      {buffer.whole(), *want, *used, count_of(buffer.data().offset / size),
       count_of(buffer.data().bytes / size), count_of(buffer.whole().bytes / size), buffer.guard(),
       buffer.gap_value(), bound(inspection.tolerance.narrowest_absolute),
       bound(inspection.tolerance.relative), Span{.memory = flags_.get(), .bytes = flag_bytes},
       Scalar{.type = ElementType::u32, .bits = flag}});
  rig_->device().launch(module->second->function("screen"), geometry_to_fill(rig_->device().info()),
                        arguments);
  return true;
}

void Screen::remove_clean(std::vector<Inspection>& inspections) {
  if (modules_.empty()) return;
  const Span flags{.memory = flags_.get(), .bytes = flag_bytes};
  fill_all(rig_->device(), flags, {.type = ElementType::u32});
  std::vector<bool> is_screened;
  is_screened.reserve(inspections.size());
  for (const Inspection& inspection : inspections) {
    is_screened.push_back(enqueue(inspection, is_screened.size()));
  }
  std::array<std::uint32_t, flag_count> raised{};
  rig_->device().copy_out(reinterpret_cast<std::byte*>(raised.data()), flags);

  std::vector<Inspection> doubtful;
  for (std::size_t at = 0; at < inspections.size(); ++at) {
    if (!is_screened[at] || raised.at(at) != 0) doubtful.push_back(inspections[at]);
  }
  inspections = std::move(doubtful);
}

}  // namespace burnish
