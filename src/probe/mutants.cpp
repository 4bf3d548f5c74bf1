#include "probe/mutants.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "probe/slips.hpp"
#include "probe/sources.hpp"

namespace burnish::probe {
namespace {

struct Site {
  const SourceEdit* source = nullptr;
  Slip slip{};
  std::string file{};
  std::size_t line = 0;
  std::size_t line_start = 0;

  std::string id() const {
    return formatted("{}:{}:{}:{}", file, line, slip.offset - line_start + 1, slip.kind);
  }
};

std::vector<Site> find_sites(std::span<const SourceEdit> sources, const Draft& draft,
                             const Path& recipe) {
  std::vector<std::string> texts;
  for (const SourceEdit& source : sources) texts.push_back(source.text);
  for (const Unit& unit : draft.units) {
    texts.insert(texts.end(), unit.entries.begin(), unit.entries.end());
  }
  for (const Unit& unit : draft.units) {
    for (const auto& [name, value] : unit.macros) {
      texts.push_back(value);  // It may name a function.
    }
  }
  const std::set<std::string> unused = lone_words(texts);
  std::vector<Site> sites;
  for (const SourceEdit& source : sources) {
    Site site{.source = &source, .file = relative_name(source.file, recipe), .line = 1};
    std::size_t line_end = source.text.find('\n');
    for (Slip& slip : slips_in(source.text, unused)) {
      for (; line_end < slip.offset; line_end = source.text.find('\n', line_end + 1)) {
        ++site.line;
        site.line_start = line_end + 1;
      }
      site.slip = std::move(slip);
      sites.push_back(site);
    }
  }
  return sites;
}

std::vector<Site> choose(std::vector<Site> sites, std::span<const std::string> ids,
                         std::size_t most) {
  if (!ids.empty()) {
    std::set<std::string> wanted(ids.begin(), ids.end());
    std::erase_if(sites, [&](const Site& site) { return wanted.erase(site.id()) == 0; });
    if (wanted.empty()) return sites;
    throw InputError({.file = "--mutant"},
                     formatted("there is no mutant '{}'; --mutate --json lists them all",
                               printable(*wanted.begin(), 200)));
  }
  if (sites.size() <= most) return sites;
  std::vector<Site> spread;
  spread.reserve(most);
  for (std::size_t at = 0; at < most; ++at) spread.push_back(sites[at * sites.size() / most]);
  return spread;
}

Mutant describe(const Site& site, const Suspect& suspect) {
  const auto line_of = [&](std::string_view text) {
    text.remove_prefix(site.line_start);
    return printable(trimmed(text.substr(0, text.find('\n'))), 200);
  };
  Mutant mutant{.id = site.id(), .file = site.file, .line = site.line};
  mutant.before = line_of(site.source->text);
  mutant.after = line_of(site.slip.applied_to(site.source->text));
  if (suspect.has_same_code) mutant.fate = Mutant::Fate::same_code;
  if (suspect.fault) {
    mutant.fate = suspect.is_void() ? Mutant::Fate::invalid : Mutant::Fate::caught;
    mutant.code = suspect.fault->code;
  }
  return mutant;
}

}  // namespace

MutantReport run_mutants(Gauntlet& gauntlet, std::span<const std::string> ids, std::size_t most,
                         const std::function<void(const std::string&)>& on_progress) {
  const Draft draft = gauntlet.base().draft();
  const std::vector<SourceEdit> sources = read_sources(draft);
  std::vector<Site> sites = find_sites(sources, draft, gauntlet.base().problem().recipe->path);
  MutantReport report{.generated = sites.size()};
  sites = choose(std::move(sites), ids, most);

  std::vector<Suspect> suspects;
  suspects.reserve(sites.size());
  for (const Site& site : sites) {
    const auto edit = [&site] {
      return SourceEdit{.file = site.source->file, .text = site.slip.applied_to(site.source->text)};
    };
    suspects.push_back({.specimen = Specimen({.edit = edit})});
  }
  gauntlet.run_at_base(suspects, [&](std::size_t done, std::size_t all) {
    on_progress(formatted("mutant {} of {}", done, all));
  });
  gauntlet.run_at_edges(suspects, [&](std::size_t done, std::size_t all) {
    on_progress(formatted("surviving mutants, on shape {} of {}", done, all));
  });
  for (std::size_t at = 0; at < sites.size(); ++at) {
    report.mutants.push_back(describe(sites[at], suspects[at]));
  }
  return report;
}

}  // namespace burnish::probe
