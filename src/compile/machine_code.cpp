#include "compile/machine_code.hpp"

#include <elf.h>

#include <cstring>
#include <optional>

namespace burnish {
namespace {

template <class Header>
std::optional<Header> header_at(std::string_view bytes, std::uint64_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(Header)) return std::nullopt;
  Header header{};
  std::memcpy(&header, bytes.data() + offset, sizeof header);
  return header;
}

// What gets loaded, less the notes, which hold a digest of the source. False if it is no ELF file.
bool add_sections(std::string_view file, Hasher& hasher) {
  const auto elf = header_at<Elf64_Ehdr>(file, 0);
  if (!elf || elf->e_ident[EI_CLASS] != ELFCLASS64 || elf->e_shnum == 0) return false;
  for (std::uint64_t at = 0; at < elf->e_shnum; ++at) {
    const auto section = header_at<Elf64_Shdr>(file, elf->e_shoff + at * elf->e_shentsize);
    if (!section || section->sh_offset > file.size()) return false;
    const bool is_loaded = (section->sh_flags & SHF_ALLOC) != 0 && section->sh_type != SHT_NOTE;
    if (!is_loaded && section->sh_type != SHT_REL && section->sh_type != SHT_RELA) continue;
    hasher.add(section->sh_size);
    if (section->sh_type != SHT_NOBITS) {
      hasher.add(file.substr(section->sh_offset, section->sh_size));
    }
  }
  return true;
}

// PoCL's binary is an archive in which each file follows its name.
bool is_pocl_generic_code(std::string_view before) {
  const std::size_t end = before.rfind(".so");
  if (end == std::string_view::npos) return false;
  return before.substr(0, before.rfind('/', end)).ends_with("/0-0-0");
}

}  // namespace

Digest digest_of_machine_code(std::string_view binary) {
  Hasher hasher;
  if (binary.starts_with(ELFMAG)) {
    return add_sections(binary, hasher) ? hasher.digest() : digest_of(binary);
  }
  bool has_code = false;
  for (std::size_t at = binary.find(ELFMAG); at != std::string_view::npos;
       at = binary.find(ELFMAG, at + 1)) {
    // The generic code never runs, and may be a trap: see pocl.cpp.
    if (is_pocl_generic_code(binary.substr(0, at))) continue;
    if (!add_sections(binary.substr(at), hasher)) return digest_of(binary);
    has_code = true;
  }
  return has_code ? hasher.digest() : digest_of(binary);
}

}  // namespace burnish
