#include "probe/strict.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "probe/sources.hpp"
#include "probe/tokens.hpp"

namespace burnish::probe {
namespace {

constexpr const char* prelude =
#include "probe/strict.cl.inc"
    ;

class IndexChecker {
 public:
  explicit IndexChecker(std::string_view source) : source_(source), tokens_(tokens_of(source)) {}

  std::string rewrite() && {
    int depth = 0;
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      const std::string_view text = tokens_[at].text;
      if (text == "{") ++depth;
      if (text == "}") {
        std::erase_if(arrays_,
                      [ended = depth--](const auto& array) { return array.second.depth >= ended; });
      }
      if (is_among(text, {"__shared__", "__local", "local"})) at = read_declaration(at, depth);
      if (arrays_.contains(text_at(at))) wrap_use(at);
    }
    std::string text;
    std::size_t copied = 0;
    for (const auto& [offset, inserted] : insertions_) {
      text.append(source_.substr(copied, offset - copied)).append(inserted);
      copied = offset;
    }
    return text.append(source_.substr(copied));
  }

 private:
  struct Array {
    std::size_t rank = 0;
    int depth = 0;
  };

  std::string_view text_at(std::size_t at) const {
    return at < tokens_.size() ? tokens_[at].text : "";
  }

  // Up to `most` of those that follow the name, and the last token of the last.
  std::pair<std::size_t, std::size_t> subscripts_after(std::size_t name, std::size_t most) const {
    std::size_t count = 0;
    std::size_t last = name;
    for (; count < most && text_at(last + 1) == "[" && text_at(last + 2) != "]"; ++count) {
      last = partner_of(tokens_, last + 1);
    }
    return {count, last};
  }

  // Gives its last token; or `start`, if the word qualifies a pointer or a parameter.
  std::size_t read_declaration(std::size_t start, int depth) {
    std::map<std::string_view, Array> declared;
    for (std::size_t at = start + 1; !is_among(text_at(at), {"", ")", "=", "{", "}", "*"}); ++at) {
      if (text_at(at) == ";") {
        for (const auto& [name, array] : declared) arrays_[name] = array;
        return at;
      }
      const auto [rank, last] = subscripts_after(at, SIZE_MAX);
      if (rank > 0 && at > start + 1 && tokens_[at].kind == Token::Kind::word) {
        declared[text_at(at)] = {.rank = rank, .depth = depth};
      }
      at = text_at(at) == "(" ? partner_of(tokens_, at) : last;
    }
    return start;
  }

  // An address may be one past the end, and a member or a new variable may share the name.
  void wrap_use(std::size_t at) {
    const Token& before = tokens_[at - 1];
    const bool is_declared =
        before.kind == Token::Kind::word && !is_among(before.text, {"return", "else", "do"});
    const bool is_addressed = before.text == "&" || (before.text == "(" && text_at(at - 2) == "&");
    if (is_declared || is_addressed || is_among(before.text, {".", "->", "::"})) return;
    const std::size_t rank = arrays_.at(text_at(at)).rank;
    const auto [count, last] = subscripts_after(at, rank);
    if (count < rank) return;
    insertions_.emplace(tokens_[at].offset, formatted("burnish_within({}, (", text_at(at)));
    insertions_.emplace(tokens_[last].end(), "))");
  }

  std::string_view source_;
  std::vector<Token> tokens_;
  std::map<std::string_view, Array> arrays_;  // Those in scope.
  std::multimap<std::size_t, std::string> insertions_;
};

// Not if it can learn a work-item's place in some other way.
bool may_be_reversed(const SourceEdit& source) {
  return std::ranges::none_of(tokens_of(source.text), [](const Token& token) {
    const std::string_view word = token.text;
    const bool is_collective = word.starts_with("work_group_") &&
                               !is_among(word, {"work_group_barrier", "work_group_size_hint"});
    return is_collective || word.ends_with("linear_id") ||
           word.find("sub_group") != std::string_view::npos || word == "##";
  });
}

}  // namespace

bool has_strict_build(const DeviceInfo& device) {
  return device.id.backend != Backend::opencl || device.has_guard_pages;
}

std::string with_checked_indices(std::string_view source) { return IndexChecker(source).rewrite(); }

Draft draft_strictly(Drafter& drafter, const Configuration& configuration,
                     std::span<const SourceEdit> edits) {
  Draft draft = drafter.draft(configuration, edits);
  const Backend backend = drafter.device().id.backend;
  std::string opening;
  if (backend != Backend::cpu) {
    std::vector<SourceEdit> sources = read_sources(draft);
    for (SourceEdit& source : sources) {
      const auto edit = std::ranges::find(edits, source.file, &SourceEdit::file);
      source.text = with_checked_indices(edit == edits.end() ? source.text : edit->text);
    }
    draft = drafter.draft(configuration, sources);
    opening = formatted(
        "{}{}\n#line 1\n",
        std::ranges::all_of(sources, may_be_reversed) ? "#define BURNISH_REVERSED\n" : "", prelude);
  }
  for (Unit& unit : draft.units) {
    unit.text.insert(0, opening);
    if (backend == Backend::cpu) {
      unit.options.insert(
          unit.options.end(),
          {"-fsanitize=bounds", "-fsanitize-undefined-trap-on-error", "-D_GLIBCXX_ASSERTIONS"});
    }
    unit.key = Hasher().add(unit.key, opening, unit.options).digest();
    draft.digest = Hasher().add(draft.digest, unit.key).digest();
  }
  return draft;
}

}  // namespace burnish::probe
