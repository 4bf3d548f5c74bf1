#include <algorithm>

#include "compile/source_tree.hpp"

namespace burnish {

// Walks the user's files, skipping the branches that the macros' values certainly switch off.
class SourceTree::Liveness {
 public:
  Liveness(const SourceTree& tree, const Macros& macros)
      : macros_(macros), is_reached_(tree.files_.size()) {
    for (std::size_t root = 0; root < tree.root_count_; ++root) reach(root);
    while (!waiting_.empty()) {
      const std::size_t index = waiting_.back();
      waiting_.pop_back();
      walk(tree.files_[index]);
    }
  }

  void mention(const std::vector<std::string>& tokens) {
    for (const std::string& token : tokens) mention(token);
  }
  void mention(const std::string& name) {
    const auto macro = macros_.find(name);
    if (macro == macros_.end() || !live_.insert(*macro).second) return;
    mention_all_in(macro->second);  // One macro's value can be another's name.
  }
  void mention_all_in(std::string_view text) {
    for (const SourceLine& line : scan_source(text)) mention(line.tokens);
  }

  // Once the source redefines one of them, no branch is certain.
  Macros result() const { return redefines_ ? macros_ : live_; }

 private:
  struct Branch {
    bool is_live;
    bool is_settled;  // An earlier arm was certainly taken, or the whole #if is dead.
  };

  void reach(std::size_t file) {
    if (!is_reached_[file]) waiting_.push_back(file);
    is_reached_[file] = true;
  }

  void enter_arm(Branch& branch, const SourceLine& line) {
    branch.is_live = false;
    if (branch.is_settled) return;
    mention(line.tokens);
    const auto holds = evaluate_condition(line.tokens, [&](const std::string& name) {
      const auto macro = macros_.find(name);
      return macro == macros_.end() ? std::nullopt : std::optional<std::string_view>(macro->second);
    });
    branch = {.is_live = holds.value_or(true), .is_settled = holds.value_or(false)};
  }

  void walk(const File& file) {
    std::vector<Branch> branches{{.is_live = true, .is_settled = false}};
    for (std::size_t at = 0; at < file.lines.size(); ++at) {
      const SourceLine& line = file.lines[at];
      if (line.kind == SourceLine::Kind::open_branch) {
        branches.push_back({.is_live = false, .is_settled = !branches.back().is_live});
        enter_arm(branches.back(), line);
      } else if (line.kind == SourceLine::Kind::next_branch) {
        enter_arm(branches.back(), line);
      } else if (line.kind == SourceLine::Kind::close_branch) {
        if (branches.size() > 1) branches.pop_back();
      } else if (branches.back().is_live) {
        mention(line.tokens);
        if (line.kind == SourceLine::Kind::define && !line.tokens.empty()) {
          redefines_ = redefines_ || macros_.contains(line.tokens.front());
        }
        const auto [first, last] = file.includes.equal_range(at);
        std::for_each(first, last, [&](const auto& include) { reach(include.second); });
      }
    }
  }

  const Macros& macros_;
  Macros live_;
  std::vector<bool> is_reached_;
  std::vector<std::size_t> waiting_;
  bool redefines_ = false;
};

// Whether ## could put the name together from the user's words, the macros' values and digits.
bool SourceTree::may_be_pasted(const std::string& name, const Macros& macros) const {
  const auto is_piece = [&](const std::string& piece) {
    return words_.contains(piece) || piece.find_first_not_of("0123456789") == std::string::npos ||
           std::ranges::any_of(macros, [&](const auto& macro) { return macro.second == piece; });
  };
  std::vector<bool> can_end_at(name.size() + 1);
  can_end_at[0] = true;
  for (std::size_t start = 0; start < name.size(); ++start) {
    for (std::size_t end = start + 1; can_end_at[start] && end <= name.size(); ++end) {
      if (end - start < name.size() && is_piece(name.substr(start, end - start))) {
        can_end_at[end] = true;
      }
    }
  }
  return can_end_at.back();
}

bool SourceTree::may_use(const std::string& macro, const Macros& macros) const {
  const auto flag = words_.lower_bound(macro + "_");
  return words_.contains(macro) || (flag != words_.end() && flag->starts_with(macro + "_")) ||
         system_tests_.contains(macro) || (pastes_ && may_be_pasted(macro, macros));
}

Macros SourceTree::macros_that_matter(const Macros& macros, std::string_view elsewhere) const {
  if (computes_includes_) return macros;
  Liveness liveness(*this, macros);
  liveness.mention_all_in(elsewhere);
  for (const auto& [name, value] : macros) {
    if (system_tests_.contains(name) || (pastes_ && may_be_pasted(name, macros))) {
      liveness.mention(name);
    }
  }
  return liveness.result();
}

}  // namespace burnish
