#include "server_tools/tables/rule_table.hpp"

#include <fmt/format.h>

#include "core/config/rules.hpp"
#include "tests/support/support.hpp"

namespace sprout::ops {
namespace {

using test::fails;
using testing::ElementsAre;
using testing::HasSubstr;

class RuleTable : public testing::Test {
 protected:
  Config load(ByteView table, const std::string& under = "") {
    const Config config{.rules = {{.table = folder_.write("t.csv", table), .under = under}}};
    return with_tables(config,
                       {[](const std::string&) {}, [&](const std::string& warning) { warnings_.push_back(warning); }});
  }

  std::string summary(ByteView table, const std::string& under = "") {
    std::string text;
    for (const Rule& rule : load(table, under).rules) {
      if (rule.match.empty()) continue;
      text += fmt::format("{} {} [{}] [{}]\n", rule.match[0], rule.priority ? to_string(*rule.priority) : "-",
                          fmt::join(rule.tags.value_or(std::vector<std::string>()), " "), fmt::join(rule.needs, " "));
    }
    return text;
  }

  test::TempFolder folder_;
  std::vector<std::string> warnings_;
};

Bytes utf16(std::u16string_view text, bool big_endian) {
  Bytes bytes;
  for (const char16_t unit : text) {
    for (const bool high : {big_endian, !big_endian}) bytes += static_cast<char>(high ? unit >> 8 : unit);
  }
  return bytes;
}

TEST_F(RuleTable, ReadsTheSameHoweverItWasSaved) {
  const std::u16string_view unicode =
      u"\ufeffpath\tpriority\ttags\tneeds\r\nart/\u00e9.png\ton-demand\t\"a,b\"\t\r\nb\t\t\tc|d\r\n";
  const std::vector<Bytes> tables = {
      "path,priority,tags,needs\nart/\u00e9.png,on-demand,\"a,b\",\nb,,,c|d",
      "\xef\xbb\xbfPath;PRIORITY;Tags;Needs\r\nart\\\u00e9.png;On Demand;b, a;\r\n;;;\r\n\r\nb;;;\"c;d\"\r\n",
      "sep=;\rfile;priority;tag;needs\rart/\u00e9.png;on_demand;a|b\rb;;;c,d\r",
      ("\"sep=,\"\n\"path\",\"priority\",\"tags\",\"needs\"\n\"art/"
       "\u00e9.png\",\"on-demand\",\"a\nb\",\"\"\n\"b\",,,\"c\r\nd\"\n"),
      ("Our assets,,,,\n,,,,\nneeds, Notes ,tags,priority, path\u00a0,\n,caf\xe9,a;b , "
       "on-demand,art/\u00e9.png\u00a0,\n# later\nc;d,,,,b\n"),
      utf16(unicode, false),
      utf16(unicode, true)};
  for (const Bytes& table : tables) {
    EXPECT_EQ(summary(table), "art/\u00e9.png on-demand [a b] []\nb - [] [c d]\n") << table;
  }
  EXPECT_TRUE(warnings_.empty());
}

TEST_F(RuleTable, NamesTheFileTheLineAndTheCause) {
  const std::vector<std::pair<Bytes, std::string>> cases = {
      {"", "1: found no header"},
      {"a.png,high\n", "1: found no header"},
      {"path,priority,Priority\n", "1: the column 'Priority' is there twice"},
      {"path,tags,priority\r\na,\"x\r\ny\",low\r\n\r\nb,,urgent\r\n", "5: 'priority' cannot be \"urgent\""},
      {"path,tags\na,x,y\n", "2: 'y' is in a column with no name"},
      {"path,tags\na,x\n,y\n", "3: this row has no path"},
      {"path,tags\n\na,\"x\nb,y\n", "3: a quote is not closed"},
      {"path,tags\ncaf\xe9,x\n", "2: 'caf?' is not UTF-8"},
      {"path,tags\na,#REF!\n", "2: a formula gave #REF!"},
      {"path,tags\nC:\\game\\a,x\n", "2: 'C:\\game\\a' starts with a drive"},
      {"path,needs\na,..\\b\n", "2: '..\\b' leads out of the build"}};
  for (const auto& each : cases) EXPECT_THAT([&] { load(each.first); }, fails(Fault::invalid, "t.csv:" + each.second));
  load("path,tags,owner,priorty\n");
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("t.csv:1: the column 'priorty' is ignored")));
}

TEST_F(RuleTable, PathsStartFromTheFolderThatItsRuleNames) {
  EXPECT_EQ(summary("path,needs\na,b|{dir}/c\n", "world"), "world/a - [] [world/b {dir}/c]\n");
}

TEST_F(RuleTable, EachOfManyPatternsInOneFolderFindsItsOwnFiles) {
  constexpr int kRows = 5'000;
  Bytes table = "path,tags\n";
  for (int i = 0; i < kRows; ++i) table += fmt::format("**/cell{0}.*,{0}\n", i);
  const Config config = load(table);
  Rules rules(config);
  for (int i = 0; i < kRows; ++i)
    ASSERT_THAT(rules.apply(fmt::format("a/cell{}.glb", i)).tags, ElementsAre(std::to_string(i)));
  EXPECT_TRUE(rules.unmatched().empty());
}

}  // namespace
}  // namespace sprout::ops
