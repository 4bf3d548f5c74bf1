#include "compile/inline_headers.hpp"

#include "core/format.hpp"

namespace burnish {
namespace {

class Inliner {
 public:
  Inliner(Location where, std::span<const Path> folders, const Macros& macros)
      : where_(std::move(where)), folders_(folders), macros_(&macros) {}

  void add(const Path& file, std::string_view contents) {
    open_files_.push_back(weakly_canonical(file));
    const std::string guard = formatted("BURNISH_ONCE_{}", digest_of(contents).hex());
    const std::string spliced = replaced(with_plain_line_ends(contents), "\\\n", "");
    const std::size_t start = text_.size();
    for (std::string_view rest = spliced; !rest.empty();) {
      const std::string_view line = rest.substr(0, logical_line_length(rest));
      rest.remove_prefix(line.size());
      if (const auto header = included_by(line, file.parent_path())) {
        // A header that includes itself has guards, which would leave nothing of the inner copy.
        if (std::ranges::count(open_files_, weakly_canonical(*header)) > 0) continue;
        add(*header, without_mark(MappedFile(*header).contents()));
      } else {
        text_ += is_pragma_once(line) ? formatted("#define {}\n", guard) : line;
      }
    }
    text_.insert(start, formatted("#ifndef {}\n", guard));
    text_ += "\n#endif\n";
    open_files_.pop_back();
    if (text_.size() > max_source_bytes) {
      throw InputError(where_, formatted("with its headers, the source is larger than {}",
                                         format_bytes(max_source_bytes)));
    }
  }

  std::string take() { return std::move(text_); }

 private:
  // With its end. A comment may carry it over several lines.
  static std::size_t logical_line_length(std::string_view text) {
    std::size_t length = 0;
    while (length < text.size() && text[length] != '\n') {
      length += lexeme_length(text.substr(length));
    }
    return std::min(length + 1, text.size());
  }

  // The scanner leaves out a directive's name.
  static bool is_pragma_once(std::string_view line) {
    const std::vector<SourceLine> scanned = scan_source(line);
    return line.find("pragma") != std::string_view::npos && scanned.size() == 1 &&
           scanned.front().tokens == std::vector<std::string>{"once"};
  }

  std::optional<Path> included_by(std::string_view line, const Path& folder) const {
    const std::vector<SourceLine> scanned = scan_source(line);
    if (scanned.empty() || scanned.front().kind != SourceLine::Kind::include) return std::nullopt;
    std::string header = scanned.front().header;
    for (const std::string& word : scanned.front().tokens) {
      const auto macro = macros_->find(word);
      if (!header.empty() || macro == macros_->end() || macro->second.size() < 3) continue;
      header = macro->second.substr(0, macro->second.size() - 1);
    }
    if (header.empty()) return std::nullopt;
    const std::string name = header.substr(1);
    if (header[0] == '"' && is_readable_file(folder / name)) return folder / name;
    for (const Path& other : folders_) {
      if (is_readable_file(other / name)) return other / name;
    }
    return std::nullopt;
  }

  Location where_;
  std::span<const Path> folders_;
  const Macros* macros_;
  std::vector<Path> open_files_;
  std::string text_;
};

}  // namespace

std::string with_headers_inlined(const DataFile& source, std::string_view text,
                                 std::span<const Path> folders, const Macros& macros) {
  Inliner inliner(source.where, folders, macros);
  inliner.add(source.path, text);
  return inliner.take();
}

}  // namespace burnish
