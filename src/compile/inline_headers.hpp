// Makes one text of a source and its headers, for a driver that will have no files to read.
#pragma once

#include "compile/source_tree.hpp"

namespace burnish {

// An #include of a file that is not in `folders` or beside its includer is left as it is. A macro
// may name the file if it is one of `macros`.
std::string with_headers_inlined(const DataFile& source, std::string_view text,
                                 std::span<const Path> folders, const Macros& macros);

}  // namespace burnish
