// A source and every header that it may include: what a binary depends on, found without running
// a compiler. Where it cannot tell, it errs towards more files and more macros.
#pragma once

#include <map>
#include <set>
#include <unordered_set>

#include "compile/source_file.hpp"
#include "core/digest.hpp"
#include "core/files.hpp"
#include "recipe/recipe.hpp"

namespace burnish {

constexpr std::size_t max_source_bytes = std::size_t{64} << 20;

using Macros = std::map<std::string, std::string>;

// Headers that start with a byte-order mark, by the name that includes them.
using MarkedHeaders = std::map<std::string, Path>;

struct SearchPath {
  std::vector<Path> user{};
  std::vector<Path> system{};
  std::vector<std::string> extra_files{};  // That options name: forced headers, libraries.

  auto operator<=>(const SearchPath&) const = default;
};

class SourceTree {
 public:
  SourceTree(const DataFile& source, SearchPath search);

  const std::string& text() const { return text_; }
  Digest digest() const { return digest_; }  // Of contents, so it survives a move.

  bool may_declare(const std::string& name) const;
  bool may_use(const std::string& macro, const Macros& macros) const;  // Under any #if.
  std::vector<std::string> words() const { return {words_.begin(), words_.end()}; }

  // Those that can reach the code, given their values. `elsewhere` is other text that sees them.
  Macros macros_that_matter(const Macros& macros, std::string_view elsewhere) const;

  // The system headers at the top of the source, if no macro configures them. They can be read
  // ahead of the macros, and so be precompiled.
  std::vector<std::string> leading_headers(const Macros& macros) const;

  MarkedHeaders marked_headers() const;
  std::vector<Path> user_files() const;  // The source first.
  // The other places where the user's headers were looked for.
  const std::set<Path>& absent_headers() const { return absent_headers_; }

  // Or a binary built from the edit would be cached under the digest of what was there before.
  void require_unchanged() const;

 private:
  struct File {
    Path path;
    std::string stamp;
    bool is_system = false;
    bool is_marked = false;
    std::vector<SourceLine> lines{};
    std::multimap<std::size_t, std::size_t> includes{};  // Line to file.
  };
  class Liveness;

  void read(std::size_t index);
  std::vector<std::size_t> resolve(const std::string& header, const Path& from, bool from_system);
  std::vector<std::size_t> everything_includable();
  std::size_t add(const Path& path, bool is_system);
  bool may_be_pasted(const std::string& name, const Macros& macros) const;

  SearchPath search_;
  Location where_;
  std::string text_;
  std::vector<File> files_;
  std::size_t root_count_ = 0;
  std::map<Path, std::size_t> indices_;
  std::set<Path> absent_headers_;
  std::set<std::string> words_;                   // Of the user's files.
  std::unordered_set<std::string> system_tests_;  // What system headers' conditions mention.
  bool pastes_ = false;
  bool computes_includes_ = false;
  Hasher hasher_;
  Digest digest_;
};

// The trees that a command has read. Reading one can take tens of milliseconds.
class SourceShelf {
 public:
  const SourceTree& tree_for(const DataFile& source, const SearchPath& search);
  std::set<Path> user_files() const;
  std::set<Path> absent_headers() const;
  void require_unchanged() const;

 private:
  std::map<std::pair<Path, SearchPath>, SourceTree> trees_;
};

}  // namespace burnish
