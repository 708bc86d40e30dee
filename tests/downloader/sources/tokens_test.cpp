#include "core/net/tokens.hpp"

#include <gtest/gtest.h>

#include "core/error.hpp"

namespace sprout::net {
namespace {

TEST(Tokens, GoOnlyToTheirOwnFolder) {
  const Tokens tokens("access https://cdn.example/game header Authorization: Bearer 0123456789\n");
  for (const char* url : {"https://cdn.example/game/packs/a", "https://CDN.example:443/game/a"})
    EXPECT_NE(tokens.find(url), nullptr) << url;
  for (const char* url : {"http://cdn.example/game/a", "https://cdn.example:444/game/a", "https://cdn.example/games/a",
                          "https://cdn.example/game/../other/a", "https://cdn.example.evil.example/game/a",
                          "https://cdn.example@evil.example/game/a", "https://evil.example/cdn.example/game/a", ""})
    EXPECT_EQ(tokens.find(url), nullptr) << url;
}

TEST(Tokens, AreReadAsPeopleWriteThem) {
  const Tokens tokens(
      "\xEF\xBB\xBF"
      "access  https://a.example/\tquery ?sig=1 \r\n\r\nticket t\r\naccess https://a.example/ header X: y\r\nexpires "
      "60");
  const Token* token = tokens.find("https://a.example/x");
  ASSERT_NE(token, nullptr);
  EXPECT_EQ(token->query, "sig=1");
  EXPECT_EQ(token->headers, std::vector<std::string>{"X: y"});
  EXPECT_EQ(tokens.lifetime(), std::chrono::seconds(60));
  for (const char* line : {"access", "access https://a.example header", "access https://a.example header X:",
                           "access https://a.example header no name", "access https://a.example query a b",
                           "access https://a.example?x query a=b", "expires soon", "expires 1800000000"})
    EXPECT_THROW(Tokens{line}, Error) << line;
}

TEST(Tokens, AreTakenOutOfARedirectOrStopIt) {
  const Tokens tokens("access https://a.example query until=99&sig=abcdef%2B012345\n");
  EXPECT_EQ(tokens.follow("https://b.example/p?x=1&sig=abcdef%2b012345&until=99"), "https://b.example/p?x=1");
  EXPECT_EQ(tokens.follow("https://b.example/p?until=99&sig=its-own"), "https://b.example/p?until=99&sig=its-own");
  EXPECT_THROW(tokens.follow("https://b.example/p?sig=abcdef%2B012345"), Error);
  EXPECT_THROW(tokens.follow("https://b.example/in?next=%3Fsig%3Dabcdef%252B012345"), Error);
}

}  // namespace
}  // namespace sprout::net
