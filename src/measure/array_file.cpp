#include "measure/array_file.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <ostream>

#include "core/format.hpp"

namespace burnish {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

struct StoredArray {
  ElementType type = ElementType::u8;
  bool is_big_endian = false;
  Layout layout{};
  std::string_view data{};
};

[[noreturn]] void refuse(const DataFile& file, std::string_view cause) {
  throw InputError(file.where, formatted("{}: {}", file.path.filename().string(), cause));
}

// The header is a Python dict. This gives what follows a key, up to one of `ends`.
std::string_view header_value(const DataFile& file, std::string_view header, std::string_view key,
                              std::string_view ends) {
  const std::size_t start =
      header.find_first_not_of(" ('\"", header.find(':', header.find(key)) + 1);
  if (header.find(key) == std::string_view::npos || start == std::string_view::npos) {
    refuse(file, formatted("its header has no '{}'", key));
  }
  return header.substr(start, header.find_first_of(ends, start) - start);
}

std::size_t parse_size(std::string_view digits) {
  std::size_t size = 0;
  std::from_chars(digits.begin(), digits.end(), size);
  return size;
}

std::vector<std::size_t> without_ones(std::vector<std::size_t> shape) {
  std::erase(shape, 1);
  return shape;
}

// A flat array may stand for any shape, and the other way round.
bool shapes_agree(const Layout& stored, const Layout& wanted) {
  const auto a = without_ones(stored.shape);
  const auto b = without_ones(wanted.shape);
  Exact count = 1;
  for (const std::size_t size : a) count *= static_cast<Exact>(size);
  return a == b ||
         (std::min(a.size(), b.size()) == 1 && count == static_cast<Exact>(wanted.count()));
}

StoredArray parse_npy(const DataFile& file, std::string_view bytes, const PlannedBuffer& buffer) {
  constexpr std::size_t length_offset = 8;
  if (!bytes.starts_with(npy_magic) || bytes.size() < length_offset + 4) {
    refuse(file, "not a .npy file");
  }
  const std::size_t length_bytes = bytes[npy_magic.size()] == 1 ? 2 : 4;
  std::size_t header_bytes = 0;
  std::memcpy(&header_bytes, bytes.data() + length_offset, length_bytes);
  bytes.remove_prefix(length_offset + length_bytes);
  if (header_bytes > bytes.size()) refuse(file, "its header is cut short");
  const std::string_view header = bytes.substr(0, header_bytes);

  const std::string_view code = header_value(file, header, "descr", "'\"");
  std::optional<ElementType> type;
  if (code.size() > 2) {
    type = find_element_type(code[1] == 'b' ? 'u' : code[1], parse_size(code.substr(2)));
  }
  if (code.ends_with("V2") && buffer.type == ElementType::bf16) {
    type = buffer.type;  // As NumPy saves it.
  }
  if (!type) refuse(file, formatted("its type '{}' is not a plain number", printable(code, 40)));

  std::vector<std::size_t> shape;
  for (const std::string& size : split(header_value(file, header, "shape", ")"), ',')) {
    if (!trimmed(size).empty()) shape.push_back(parse_size(trimmed(size)));
  }
  const bool is_column_major =
      header_value(file, header, "fortran_order", ",}").starts_with("True");
  if (is_column_major) std::ranges::reverse(shape);
  Layout layout = Layout::row_major(std::move(shape));
  if (is_column_major) {
    std::ranges::reverse(layout.shape);
    std::ranges::reverse(layout.strides);
  }
  if (!shapes_agree(layout, buffer.layout)) {
    refuse(file, formatted("its shape is {}, but that of buffer '{}' is {}", layout.format_shape(),
                           buffer.name, buffer.layout.format_shape()));
  }
  return {.type = *type,
          .is_big_endian = code[0] == '>',
          .layout = std::move(layout),
          .data = bytes.substr(header_bytes)};
}

Scalar element_of(const StoredArray& array, std::size_t index) {
  const std::size_t size = size_of(array.type);
  Scalar element{.type = array.type};
  std::memcpy(&element.bits, array.data.data() + array.layout.offset_of(index) * size, size);
  if (array.is_big_endian) element.bits = __builtin_bswap64(element.bits) >> (64 - 8 * size);
  return element;
}

ElementType npy_type(const PlannedBuffer& buffer) {
  return buffer.type == ElementType::bf16 ? ElementType::f32 : buffer.type;
}

std::string npy_header(const PlannedBuffer& buffer) {
  constexpr std::size_t prefix_bytes = npy_magic.size() + 4;
  const ElementType type = npy_type(buffer);
  std::string shape;
  for (const std::size_t size : buffer.layout.shape) shape += formatted("{}, ", size);
  std::string text = formatted("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({})}}",
                               name_of(type)[0], size_of(type), shape);
  text.resize(round_up(prefix_bytes + text.size() + 1, 64) - prefix_bytes, ' ');
  text.back() = '\n';
  return std::string(npy_magic) + '\1' + '\0' + static_cast<char>(text.size() % 256) +
         static_cast<char>(text.size() / 256) + text;
}

}  // namespace

std::size_t npy_bytes(const PlannedBuffer& buffer) {
  return npy_header(buffer).size() + buffer.layout.count() * size_of(npy_type(buffer));
}

void write_npy(std::ostream& out, const PlannedBuffer& buffer, std::string_view elements) {
  out << npy_header(buffer);
  if (buffer.type != ElementType::bf16) {
    out << elements;
    return;
  }
  for (std::size_t at = 0; at < elements.size(); at += 2) {
    out << '\0' << '\0' << elements.substr(at, 2);
  }
}

void read_array(const DataFile& file, const PlannedBuffer& buffer, std::span<std::byte> contents) {
  const MappedFile mapped(file.path);
  const std::string_view bytes = mapped.contents();
  const StoredArray array = file.path.extension() == ".npy" || bytes.starts_with(npy_magic)
                                ? parse_npy(file, bytes, buffer)
                                : StoredArray{.type = buffer.type,
                                              .layout = Layout::row_major(buffer.layout.shape),
                                              .data = bytes};
  const std::size_t wanted_bytes = buffer.layout.count() * size_of(array.type);
  if (array.data.size() != wanted_bytes) {
    refuse(file,
           formatted("it holds {} bytes of data, but buffer '{}' of shape {} needs {}",
                     array.data.size(), buffer.name, buffer.layout.format_shape(), wanted_bytes));
  }

  const std::size_t size = size_of(buffer.type);
  const bool is_verbatim = array.type == buffer.type && !array.is_big_endian &&
                           array.layout == Layout::row_major(array.layout.shape);
  std::size_t index = 0;
  buffer.layout.for_each_run([&](std::size_t offset, std::size_t length) {
    if (is_verbatim) {
      std::memcpy(&contents[offset * size], array.data.data() + index * size, length * size);
      index += length;
      return;
    }
    for (std::size_t at = offset; at < offset + length; ++at, ++index) {
      const Exact number = decode(element_of(array, index));
      const auto converted = encode(buffer.type, number);
      if (!converted) {
        refuse(file, formatted("element {} is {}, which {} cannot hold", index,
                               format_element(array.type, number), name_of(buffer.type)));
      }
      std::memcpy(&contents[at * size], converted->data(), size);
    }
  });
}

}  // namespace burnish
