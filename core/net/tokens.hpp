#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace sprout::net {

// What lets a player into one private folder on one host. Only `folder` may ever be shown.
struct Token {
  std::string folder;
  std::vector<std::string> headers;  // each "Name: value"
  std::string query;
};

// The `access` and `expires` lines of a login program's answer (docs/login.md).
class Tokens {
 public:
  // Other lines are passed over. No error quotes the text.
  explicit Tokens(std::string_view answer);

  bool empty() const { return tokens_.empty(); }
  // The one for the deepest folder that holds `url`, or null.
  const Token* find(const std::string& url) const;
  std::optional<std::chrono::seconds> lifetime() const { return lifetime_; }
  // Where a redirect leads, without any signed query that the server copied into it. Throws if it would still carry a
  // secret to an address that the secret is not for.
  std::string follow(const std::string& target) const;

 private:
  void add(std::string_view words);

  std::vector<Token> tokens_;
  std::optional<std::chrono::seconds> lifetime_;
};

}  // namespace sprout::net
