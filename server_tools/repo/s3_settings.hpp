#pragma once

#include <functional>
#include <optional>
#include <string>

namespace sprout::ops {

inline constexpr std::string_view kS3Scheme = "s3://";

// How to reach one repo in a bucket.
struct S3Settings {
  std::string bucket_url;  // with no slash at its end
  std::string prefix;      // with one, unless it is empty
  std::string region;
  std::string key_id;
  std::string secret;
  std::string session_token;
  std::string ca;  // PEM certificates trusted beside the system's
};

using Environment = std::function<std::optional<std::string>(const std::string& name)>;

// From s3://bucket/prefix and the AWS_* variables alone: no metadata service is ever asked.
S3Settings s3_settings(const std::string& address, const Environment& environment);

}  // namespace sprout::ops
