// The functions of <burnish/runtime.h>.
#include <bit>

#include "c_api/boundary.hpp"
#include "runtime/open_bundle.hpp"
#include "runtime/prepared_stage.hpp"

using namespace burnish;
using namespace burnish::c_api;
using namespace burnish::runtime;

const char* const c_api::library_name = "libburnish_rt";

// NOLINTBEGIN(readability-identifier-naming): the header's names.
struct burnish_bundle {
  std::shared_ptr<OpenBundle> open;
};

struct burnish_stage {
  std::shared_ptr<OpenBundle> bundle;
  std::vector<const char*> scalar_names;
  PreparedStage prepared;
  std::vector<FixedBuffer> fixed;  // Room for burnish_set_fixed, which may not allocate.
};
// NOLINTEND(readability-identifier-naming)

namespace {

Backend backend_in(const burnish_request& request) {
  constexpr std::array backends{Backend::cpu, Backend::cuda, Backend::opencl};
  const std::uint32_t number = number_in(request.backend);
  if (number >= backends.size()) throw InputError(formatted("there is no backend {}", number));
  return backends.at(number);
}

Setting setting_of(const burnish_dimension& dimension) {
  Setting setting{.name = &required(dimension.name, "a dimension's name"), .size = dimension.size};
  if (dimension.alternative != nullptr) setting.alternative = dimension.alternative;
  return setting;
}

FixedBuffer fixed_buffer_of(const burnish_fixed& fixed) {
  return {.name = &required(fixed.name, "a fixed buffer's name"),
          .data = fixed.data,
          .bytes = fixed.bytes,
          .is_on_device = fixed.is_on_device != 0,
          .is_lent = fixed.is_on_device == BURNISH_LENT};
}

struct Inquiry {
  Inquiry(burnish_bundle* bundle, const burnish_request* given)
      : request(read_struct<burnish_request>(given, "burnish_request")),
        attachment{.context = request.context, .queue = request.queue},
        query{.pin = request.pin == nullptr ? "" : request.pin,
              .alignment = request.alignment,
              .launches = request.launches} {
    OpenBundle& open = *required(bundle, "bundle").open;
    const BundledRecipe& recipe =
        request.recipe == nullptr ? open.recipe(std::nullopt) : open.recipe(request.recipe);
    const Whereabouts whereabouts{
        .device = {.backend = backend_in(request), .index = request.device},
        .attachment = attachment,
        .threads = request.threads};
    std::vector<Setting> settings;
    settings.reserve(recipe.choices.size() + recipe.dimensions.size());
    read_array(request.dimensions, request.dimension_count, "burnish_dimension", setting_of,
               settings);
    selector = &open.selector_for(recipe, whereabouts, settings, query);
  }

  burnish_request request;
  Attachment attachment;
  Query query;
  const Selector* selector = nullptr;
};

burnish_candidate candidate_of(const Rating& rating) {
  const Offer& offer = *rating.offer;
  return {.struct_size = sizeof(burnish_candidate),
          .name = offer.name.c_str(),
          .device = offer.target->device.name.c_str(),
          .reason = rating.why_matched(),
          .exclusion = nullptr,
          .match = static_cast<burnish_match>(rating.match),
          .has_stated_rates = offer.has_stated_rates ? 1U : 0U,
          .alignment = offer.alignment,
          .estimated_seconds = rating.estimated_seconds,
          .measured_seconds = rating.measured_seconds,
          .once_seconds = rating.once_seconds,
          .macs = rating.work.macs,
          .prepare_bytes = rating.work.prepare_bytes,
          .merge_bytes = rating.work.merge_bytes,
          .parallel_work = rating.work.parallel_work,
          .kernel_macs_cycle = offer.rates.kernel_macs_cycle,
          .prepare_bytes_cycle = offer.rates.prepare_bytes_cycle,
          .merge_bytes_cycle = offer.rates.merge_bytes_cycle,
          .memory_bytes_cycle = offer.rates.memory_bytes_cycle,
          .fixed_cycles = offer.rates.fixed_cycles,
          .clock_hz = offer.clock_hz};
}

std::unique_ptr<BundleFile> read_source(const burnish_source& source) {
  using enum BundleFile::Keeping;
  if (source.path != nullptr) return std::make_unique<BundleFile>(Path(source.path));
  const char* data = &required(static_cast<const char*>(source.data), "the bundle's path or data");
  return std::make_unique<BundleFile>(std::string_view(data, source.bytes),
                                      source.is_static != 0 ? borrow : copy);
}

}  // namespace

const burnish_abi* burnish_get_abi() {
#define BURNISH_SIZE_OF(type) .sizeof_##type = sizeof(burnish_##type),
  static constexpr burnish_abi abi{.struct_size = sizeof(burnish_abi),
                                   .abi_version = BURNISH_ABI_VERSION,
                                   .reserved = 0,
                                   BURNISH_EACH_TYPE(BURNISH_SIZE_OF, BURNISH_SIZE_OF)};
#undef BURNISH_SIZE_OF
  return &abi;
}

burnish_status burnish_open_unchecked(const burnish_source* source, burnish_bundle** bundle,
                                      burnish_error* error) {
  return guarded(error, [&] {
    required(bundle, "bundle") = nullptr;
    auto file = read_source(read_struct<burnish_source>(source, "burnish_source"));
    *bundle = new burnish_bundle{std::make_shared<OpenBundle>(std::move(file))};
  });
}

void burnish_close(burnish_bundle* bundle) { delete bundle; }

burnish_status burnish_select(burnish_bundle* bundle, const burnish_request* request,
                              burnish_candidate* pick, burnish_error* error) {
  return guarded(error, [&] {
    const Inquiry inquiry(bundle, request);
    const std::vector<Rating> ranking = inquiry.selector->rank(inquiry.query);
    inquiry.selector->require_usable(ranking, inquiry.query);
    write_struct(pick, candidate_of(ranking.front()), "burnish_candidate");
  });
}

burnish_status burnish_explain(burnish_bundle* bundle, const burnish_request* request,
                               burnish_visitor visitor, void* user, burnish_error* error) {
  return guarded(error, [&] {
    required(visitor, "visitor");
    const Inquiry inquiry(bundle, request);
    for (const Rating& rating : inquiry.selector->rank(inquiry.query)) {
      burnish_candidate candidate = candidate_of(rating);
      const std::string exclusion = rating.why_excluded();
      if (!rating.is_usable()) candidate.exclusion = exclusion.c_str();
      visitor(&candidate, user);
    }
  });
}

burnish_status burnish_prepare(burnish_bundle* bundle, const burnish_request* request,
                               burnish_stage** stage, burnish_error* error) {
  return guarded(error, [&] {
    required(stage, "stage") = nullptr;
    const Inquiry inquiry(bundle, request);
    std::vector<FixedBuffer> fixed;
    read_array(inquiry.request.fixed, inquiry.request.fixed_count, "burnish_fixed", fixed_buffer_of,
               fixed);
    const Fixity fixity = inquiry.request.will_set_fixed != 0 ? Fixity::replaceable : Fixity::final;
    std::vector<const char*> names;
    for (const NamedDefault& scalar : inquiry.selector->recipe().scalars) {
      names.push_back(scalar.name.c_str());
    }
    *stage = new burnish_stage{.bundle = bundle->open,
                               .scalar_names = std::move(names),
                               .prepared = PreparedStage(*inquiry.selector, inquiry.query,
                                                         inquiry.attachment, fixed, fixity),
                               .fixed = std::move(fixed)};
  });
}

void burnish_release(burnish_stage* stage) {
  if (stage != nullptr) stage->prepared.wait_for_launches();
  delete stage;
}

burnish_status burnish_stage_pick(const burnish_stage* stage, burnish_candidate* pick,
                                  burnish_error* error) {
  return guarded(error, [&] {
    write_struct(pick, candidate_of(required(stage, "stage").prepared.pick()), "burnish_candidate");
  });
}

burnish_status burnish_stage_signature(const burnish_stage* stage, burnish_signature* signature,
                                       burnish_error* error) {
  return guarded(error, [&] {
    const PreparedStage& prepared = required(stage, "stage").prepared;
    write_struct(signature,
                 {.struct_size = 0,
                  .buffer_count = prepared.ports().size(),
                  .scalar_count = stage->scalar_names.size(),
                  .scalar_names = stage->scalar_names.data(),
                  .owned_bytes = prepared.owned_bytes()},
                 "burnish_signature");
  });
}

burnish_status burnish_stage_buffer(const burnish_stage* stage, size_t index,
                                    burnish_buffer* buffer, burnish_error* error) {
  return guarded(error, [&] {
    const std::span<const Port> ports = required(stage, "stage").prepared.ports();
    if (index >= ports.size()) {
      throw InputError(formatted("there is no buffer {}: a launch takes {}", index, ports.size()));
    }
    const Port& port = ports[index];
    write_struct(buffer,
                 {.struct_size = 0,
                  .name = port.spec->name.c_str(),
                  .type = port.planned == nullptr ? "" : name_of(port.planned->type).c_str(),
                  .bytes = port.bytes,
                  .alignment = static_cast<std::uint32_t>(port.alignment),
                  .access = static_cast<burnish_access>(port.spec->access)},
                 "burnish_buffer");
  });
}

burnish_status burnish_set_queue(burnish_stage* stage, void* queue, burnish_error* error) {
  return guarded(error, [&] { required(stage, "stage").prepared.use_queue(queue); });
}

burnish_status burnish_set_fixed(burnish_stage* stage, const burnish_fixed* fixed, size_t count,
                                 burnish_error* error) {
  return guarded(error, [&] {
    read_array(fixed, count, "burnish_fixed", fixed_buffer_of, required(stage, "stage").fixed);
    stage->prepared.set_fixed(stage->fixed);
  });
}

burnish_status burnish_launch(burnish_stage* stage, void* const* buffers, size_t buffer_count,
                              const double* scalars, size_t scalar_count, burnish_error* error) {
  return guarded(error, [&] {
    if (buffer_count > 0) required(buffers, "buffers");
    if (scalar_count > 0) required(scalars, "scalars");
    required(stage, "stage").prepared.launch({buffers, buffer_count}, {scalars, scalar_count});
  });
}
