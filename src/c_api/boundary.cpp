#include "c_api/boundary.hpp"

#include "runtime/bundle_file.hpp"

namespace burnish::c_api {

burnish_status report_exception(burnish_error* error) noexcept {
  const auto report = [&](burnish_status status, std::string_view message) {
    if (error == nullptr || error->struct_size < sizeof *error) return status;
    error->status = status;
    error->message[message.copy(error->message, sizeof error->message - 1)] = '\0';
    return status;
  };
  try {
    throw;
  } catch (const Refusal& cause) {
    return report(cause.status, cause.what());
  } catch (const InputError& cause) {
    return report(BURNISH_INVALID_ARGUMENT, cause.what());
  } catch (const runtime::BundleError& cause) {
    return report(BURNISH_BAD_BUNDLE, cause.what());
  } catch (const NoEntry& cause) {
    return report(BURNISH_NO_ENTRY, cause.what());
  } catch (const DeviceError& cause) {
    return report(BURNISH_DEVICE_ERROR, cause.what());
  } catch (const SystemError& cause) {
    return report(BURNISH_SYSTEM_ERROR, cause.what());
  } catch (const std::bad_alloc&) {
    return report(BURNISH_SYSTEM_ERROR, "out of memory");
  } catch (const std::exception& cause) {
    return report(BURNISH_INTERNAL_ERROR, cause.what());
  } catch (...) {
    return report(BURNISH_INTERNAL_ERROR, "an unknown exception");
  }
}

std::size_t stated_size(const void* object, std::size_t least, const char* name) {
  constexpr std::size_t longest = 4096;  // More is a size that was never filled in.
  std::size_t size = 0;
  std::memcpy(&size, &required(static_cast<const char*>(object), name), sizeof size);
  if (size >= least && size <= longest) return size;
  throw Refusal(
      BURNISH_ABI_MISMATCH,
      formatted("the struct_size of {} is {} in this program, and {} in {}; use BURNISH_INIT", name,
                size, least, library_name));
}

void require_zero_tail(std::string_view bytes, std::size_t known, const char* name) {
  if (bytes.find_first_not_of('\0', known) == std::string_view::npos) return;
  throw Refusal(
      BURNISH_ABI_MISMATCH,
      formatted("the struct_size of {} is {} in this program, and {} in {}, which does not know "
                "the later fields that are set",
                name, bytes.size(), known, library_name));
}

}  // namespace burnish::c_api
