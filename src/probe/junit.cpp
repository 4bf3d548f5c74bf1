#include <ostream>

#include "core/format.hpp"
#include "probe/evidence_json.hpp"

namespace burnish::probe {
namespace {

// Text from JSON is UTF-8 already. XML has no way to write control characters, U+FFFE or U+FFFF.
std::string escaped(const std::string& text) {
  std::string safe = printable(text, text.size());
  for (const auto& [from, to] :
       {std::pair("&", "&amp;"), std::pair("<", "&lt;"), std::pair(">", "&gt;"),
        std::pair("\"", "&quot;"), std::pair("\n", "&#10;"), std::pair("\uFFFE", " "),
        std::pair("\uFFFF", " ")}) {
    safe = replaced(std::move(safe), from, to);
  }
  return safe;
}

// What is not verified is an error and not skipped, which most tools would show as green.
std::string element_for(const JsonField& item) {
  const std::string verdict = item.at("verdict").string();
  if (verdict == name_of(Ruling::pass)) return "";
  if (item.at("code").string() == "skipped") return "skipped";
  return verdict == name_of(Ruling::fail) ? "failure" : "error";
}

}  // namespace

void write_junit(std::ostream& out, const JsonField& evidence) {
  const std::string suite = escaped(evidence.at("recipe").at("id").string());
  const auto failure = evidence.find("failure");
  std::map<std::string, int> counts;
  int tests = 0;
  std::string cases;
  for (const char* group : {"passes", "controls"}) {
    for (const JsonField& item : evidence.at(group).items(SIZE_MAX)) {
      const std::string element = element_for(item);
      ++tests;
      ++counts[element];
      cases += formatted(R"(    <testcase classname="{}.{}" name="{}")", suite, group,
                         escaped(item.at("name").string()));
      if (element.empty()) {
        cases += "/>\n";
        continue;
      }
      const std::string message =
          formatted("{}: {}", item.at("code").string(), item.at("message").string());
      const std::string detail =
          element == "failure" && failure ? failure->at("reproduce").string() : "";
      cases += formatted(">\n      <{0} message=\"{1}\">{2}</{0}>\n    </testcase>\n", element,
                         escaped(message), escaped(detail));
    }
  }
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      << formatted(R"(  <testsuite name="{}" tests="{}" failures="{}" errors="{}" skipped="{}">)",
                   suite, tests, counts["failure"], counts["error"], counts["skipped"])
      << "\n    <properties>\n";
  for (const char* key : {"verdict", "signature"}) {
    out << formatted("      <property name=\"{}\" value=\"{}\"/>\n", key,
                     evidence.at(key).string());
  }
  out << "    </properties>\n" << cases << "  </testsuite>\n</testsuites>\n";
}

}  // namespace burnish::probe
