
#include <deque>

#include "api/options.hpp"
#include "api/stage_state.hpp"
#include "core/format.hpp"
#include "device/backends.hpp"
#include "recipe/arrays.hpp"
#include "recipe/recipe.hpp"
#include "runtime/open_bundle.hpp"

namespace burnish::api {
namespace {

// Whatever the entry, a shape's fixed buffers are the same. The runtime objects to unknown ones.
std::vector<runtime::FixedBuffer> checked_fixed(const runtime::Selector& selector,
                                                const runtime::Query& query,
                                                const NamedArrays& arrays) {
  if (arrays.empty()) return {};
  const std::vector<runtime::Rating> ranking = selector.rank(query);
  selector.require_usable(ranking, query);
  const std::vector<BufferSpec>& specs = ranking.front().offer->entry->program.buffers;
  std::vector<runtime::FixedBuffer> fixed;
  for (const auto& [name, array] : arrays) {
    const bool is_on_device = array.residence != Residence::host;
    fixed.push_back({.name = name, .data = array.data, .is_on_device = is_on_device});
    const auto spec = std::ranges::find(specs, name, &BufferSpec::name);
    if (spec == specs.end() || !spec->fixed) continue;
    if (const auto buffer = resolve_buffer(*spec, scope_of(selector, query.shape))) {
      require_matching_array(
          array, array_of(*buffer, 0, is_on_device ? selector.device().id : DeviceId()), name);
      fixed.back().bytes = buffer->bytes();
    }
  }
  return fixed;
}

bool launches_share_memory(const Plan& plan) {
  for (std::size_t at = 0; at < plan.buffers.size(); ++at) {
    if (plan.buffers[at].access == Access::scratch && is_used_in(plan.launch, at)) return true;
  }
  return std::ranges::any_of(
      plan.launch, [](const Step& step) { return std::holds_alternative<SymbolStep>(step); });
}

runtime::Setting setting_for(const std::string& name, const Item& item,
                             std::deque<std::string>& texts) {
  if (const auto* size = item.get_if<std::int64_t>()) return {.name = name, .size = *size};
  return {.name = name, .alternative = texts.emplace_back(item.text())};
}

}  // namespace

Signature signature_of(const runtime::BundledRecipe& recipe, std::span<const BufferSpec> buffers) {
  Signature signature{.scalars = names_of(recipe.scalars)};
  for (const BufferSpec& buffer : buffers) {
    if (buffer.access != Access::scratch && !buffer.fixed) signature.buffers.push_back(buffer.name);
  }
  return signature;
}

void require_buffer_count(const Signature& signature, std::size_t count) {
  if (count != signature.buffers.size()) runtime::refuse_count("buffer", signature.buffers, count);
}

DeviceId choose_application_device(const std::string& text, const std::set<Backend>& offered,
                                   Attachment attachment) {
  const bool has_handles = attachment.queue != nullptr || attachment.context != nullptr;
  const bool has_cuda = offered.contains(Backend::cuda) && text.empty() &&
                        !list_devices(Backend::cuda).devices.empty();
  DeviceId id;
  if (!text.empty()) {
    id = devices_from({text}).front();
  } else if (offered.contains(Backend::opencl) && (has_handles ? !has_cuda : offered.size() == 1)) {
    id.backend = Backend::opencl;
  } else if (offered.contains(Backend::opencl) && has_handles) {
    throw InputError("the handles could be CUDA's or OpenCL's, so name the device");
  } else if (has_cuda || has_handles || !offered.contains(Backend::cpu)) {
    id.backend = Backend::cuda;
  }
  if (id.backend == Backend::cuda) list_devices(id.backend).at(id);  // It says why there is none.
  const DeviceId behind = identify_device(id, attachment);
  if (text.find(':') != std::string::npos && behind != id) {
    throw InputError(formatted("the device is {}, but the queue or the current context is of {}",
                               text, behind.text()));
  }
  return behind;
}

Stage::State::State(std::shared_ptr<const void> owner, const runtime::Selector& selector,
                    const runtime::Query& query, Attachment attachment, const NamedArrays& fixed)
    : selector_owner(std::move(owner)),
      prepared(selector, query, attachment, checked_fixed(selector, query, fixed)),
      queue(attachment.queue),
      signature(signature_of(selector.recipe(), prepared.pick().offer->entry->program.buffers)),
      handles(prepared.ports().size()) {
  const Scope scope = scope_of(selector, query.shape);
  for (const std::string& name : signature.scalars) {
    default_scalars.push_back(scope.find(name)->real());
  }
  for (const runtime::Port& port : prepared.ports()) {
    layouts.push_back(port.planned == nullptr ? Array()
                                              : array_of(*port.planned, 0, selector.device().id));
  }
}

Stage::State::~State() {
  if (may_have_launches) prepared.wait_for_launches();
}

void Stage::launch(ListOf<Array> buffers, ListOf<double> scalars) {
  State& state = *state_;
  require_buffer_count(state.signature, buffers.size());
  for (std::size_t at = 0; at < buffers.size(); ++at) {
    if (state.prepared.ports()[at].planned == nullptr) continue;
    require_matching_array(buffers[at], state.layouts[at], state.signature.buffers[at]);
    state.handles[at] = buffers[at].data;
  }
  state.prepared.launch(state.handles,
                        scalars.empty() ? state.default_scalars : std::span<const double>(scalars));
}

void Stage::launch(ListOf<const void*> buffers, ListOf<double> scalars) {
  state_->prepared.launch(
      {const_cast<void* const*>(buffers.data()), buffers.size()},
      scalars.empty() ? state_->default_scalars : std::span<const double>(scalars));
}

void Stage::set_queue(void* queue) {
  if (queue == state_->queue) return;
  state_->prepared.use_queue(queue);
  state_->queue = queue;
  if (!launches_share_memory(state_->prepared.plan())) return;
  Device& device = state_->prepared.device();
  const Visit visit(device);
  if (!device.is_recording()) device.wait_for_former_queue();  // A graph runs later, if at all.
}

const Signature& Stage::signature() const { return state_->signature; }
const std::vector<double>& Stage::default_scalars() const { return state_->default_scalars; }
std::string Stage::device() const { return state_->prepared.device().info().id.text(); }
std::string Stage::pick() const { return state_->prepared.pick().offer->name; }
std::string Stage::match() const { return name_of(state_->prepared.pick().match); }

Array Stage::layout(const std::string& buffer) const {
  const std::vector<std::string>& names = state_->signature.buffers;
  const auto found = std::ranges::find(names, buffer);
  if (found == names.end()) throw InputError(unknown_name("buffer", buffer, names));
  return state_->layouts[found - names.begin()];
}

struct Bundle::State : runtime::OpenBundle {
  using OpenBundle::OpenBundle;
};

Bundle::Bundle(const Path& file) {
  require_readable_file(file);
  try {
    state_ = std::make_shared<State>(std::make_unique<runtime::BundleFile>(file));
  } catch (const runtime::BundleError& error) {
    throw InputError(error.what());
  }
}

std::vector<std::string> Bundle::recipes() const { return state_->recipe_ids(); }

Stage Bundle::prepare(const Request& request) const {
  return in_callers_terms([&] {
    const runtime::BundledRecipe& recipe = state_->recipe(
        request.recipe.empty() ? std::nullopt : std::optional<std::string_view>(request.recipe));
    std::set<Backend> offered;
    for (const runtime::BundledTarget& target : recipe.targets) {
      offered.insert(target.device.id.backend);
    }
    const Attachment attachment{.context = request.handles.context, .queue = request.handles.queue};
    const runtime::Whereabouts whereabouts{
        .device = choose_application_device(request.device, offered, attachment),
        .attachment = attachment,
        .threads = request.threads};
    std::deque<std::string> texts;
    std::vector<runtime::Setting> settings;
    for (const auto& [name, item] : request.dimensions) {
      settings.push_back(setting_for(name, item, texts));
    }
    runtime::Query query{
        .pin = request.pin, .alignment = request.alignment, .launches = request.launches};
    const runtime::Selector& selector = state_->selector_for(recipe, whereabouts, settings, query);
    return Stage(
        std::make_shared<Stage::State>(state_, selector, query, attachment, request.fixed));
  });
}

}  // namespace burnish::api
