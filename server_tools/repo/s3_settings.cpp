#include "server_tools/repo/s3_settings.hpp"

#include <algorithm>
#include <cctype>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/net/http.hpp"
#include "core/path.hpp"

namespace sprout::ops {
namespace {

bool is_name(std::string_view text) {
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_'; };
  return !text.empty() && std::ranges::all_of(text, fits);
}

// The first that is set. A secret that was pasted or read from a file often ends in a line break.
std::string first_of(const Environment& environment, std::initializer_list<const char*> names) {
  constexpr const char* kBlank = " \t\r\n";
  for (const char* name : names) {
    std::string value = environment(name).value_or("");
    value.erase(value.find_last_not_of(kBlank) + 1).erase(0, value.find_first_not_of(kBlank));
    if (std::ranges::any_of(value, [](unsigned char c) { return c < ' '; })) {
      fail(Fault::invalid, "{} holds a line break or a control character; set it again", name);
    }
    if (!value.empty()) return value;
  }
  return {};
}

std::string bucket_url(const std::string& bucket, const std::string& region, const std::string& endpoint) {
  if (!endpoint.empty()) {
    if (!(endpoint.starts_with("http://") || endpoint.starts_with("https://")) ||
        endpoint.find_first_of("@?# ") != std::string::npos) {
      fail(Fault::invalid, "AWS_ENDPOINT_URL must be like https://host:port, with no password or query");
    }
    return fmt::format("{}/{}", net::check_repo_url(endpoint), bucket);
  }
  const std::string host = fmt::format("s3.{}.amazonaws.com{}", region, region.starts_with("cn-") ? ".cn" : "");
  // Amazon's certificate covers no name with a further dot in it.
  if (bucket.find('.') != std::string::npos) return fmt::format("https://{}/{}", host, bucket);
  return fmt::format("https://{}.{}", bucket, host);
}

}  // namespace

S3Settings s3_settings(const std::string& address, const Environment& environment) {
  std::string_view rest = std::string_view(address).substr(kS3Scheme.size());
  const std::string bucket(take_name(rest));
  const std::optional<std::string> prefix = canonical(rest);
  // The address is not quoted, as it may hold a password.
  if (!is_name(bucket) || !prefix || !is_utf8(*prefix) || prefix->find('\\') != std::string::npos) {
    fail(Fault::invalid, "a repo in a bucket is written s3://bucket/prefix; credentials go in the AWS_* variables");
  }
  S3Settings settings{.prefix = prefix->empty() ? "" : *prefix + '/',
                      .region = first_of(environment, {"AWS_REGION", "AWS_DEFAULT_REGION"}),
                      .key_id = first_of(environment, {"AWS_ACCESS_KEY_ID"}),
                      .secret = first_of(environment, {"AWS_SECRET_ACCESS_KEY"}),
                      .session_token = first_of(environment, {"AWS_SESSION_TOKEN"})};
  if (settings.key_id.empty() || settings.secret.empty()) {
    fail(Fault::invalid,
         "{} needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; set both, or for a profile or a role take them from "
         "'aws configure export-credentials --format env'",
         address);
  }
  if (settings.region.empty()) settings.region = "us-east-1";
  if (!is_name(settings.region)) fail(Fault::invalid, "AWS_REGION must be a region's name, such as eu-west-1");
  settings.bucket_url =
      bucket_url(bucket, settings.region, first_of(environment, {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}));
  if (const std::string path = first_of(environment, {"AWS_CA_BUNDLE"}); !path.empty()) settings.ca = read_file(path);
  return settings;
}

}  // namespace sprout::ops
