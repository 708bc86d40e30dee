#include "server_tools/repo/s3_settings.hpp"

#include <map>

#include "tests/support/support.hpp"

namespace sprout::ops {
namespace {

using test::fails;

// Nothing here opens a connection.
S3Settings settings(const std::string& address, std::map<std::string, std::string> variables = {}) {
  variables.insert({{"AWS_ACCESS_KEY_ID", "id"}, {"AWS_SECRET_ACCESS_KEY", "secret"}});
  return s3_settings(address, [&](const std::string& name) {
    return variables.contains(name) ? std::optional(variables.at(name)) : std::nullopt;
  });
}

TEST(S3Settings, AmazonsAddressFollowsTheRegionAndTheBucketsName) {
  EXPECT_EQ(settings("s3://games").bucket_url, "https://games.s3.us-east-1.amazonaws.com");
  EXPECT_EQ(settings("s3://a.b", {{"AWS_DEFAULT_REGION", "eu-west-1"}}).bucket_url,
            "https://s3.eu-west-1.amazonaws.com/a.b");
  EXPECT_EQ(settings("s3://games", {{"AWS_REGION", "cn-north-1"}, {"AWS_DEFAULT_REGION", "x"}}).bucket_url,
            "https://games.s3.cn-north-1.amazonaws.com.cn");
}

TEST(S3Settings, TheEndpointForS3ComesBeforeTheGeneralOne) {
  EXPECT_EQ(
      settings("s3://games", {{"AWS_ENDPOINT_URL", "http://a"}, {"AWS_ENDPOINT_URL_S3", "http://b:9/"}}).bucket_url,
      "http://b:9/games");
}

TEST(S3Settings, SlashesAndLineEndsDoNotMatter) {
  for (const char* address : {"s3://games/a/b", "s3://games/a/b/", "s3://games//a//b"}) {
    EXPECT_EQ(settings(address).prefix, "a/b/");
  }
  EXPECT_EQ(settings("s3://games/").prefix, "");
  EXPECT_EQ(settings("s3://games", {{"AWS_SECRET_ACCESS_KEY", " pasted\r\n"}}).secret, "pasted");
}

TEST(S3Settings, BadInputNamesItsRemedy) {
  for (const char* address : {"s3://", "s3://id:secret@games", "s3://games/../x", "s3://games/a\\b"}) {
    EXPECT_THAT([&] { settings(address); }, fails(Fault::invalid, "s3://bucket/prefix"));
  }
  const std::map<std::string, std::string> bad = {{"AWS_SECRET_ACCESS_KEY", ""},
                                                  {"AWS_SESSION_TOKEN", "a\r\nb: c"},
                                                  {"AWS_REGION", "a/b"},
                                                  {"AWS_ENDPOINT_URL", "localhost:9000"}};
  for (const auto& variable : bad) {
    EXPECT_THAT([&] { settings("s3://games", {variable}); }, fails(Fault::invalid, variable.first));
  }
}

}  // namespace
}  // namespace sprout::ops
