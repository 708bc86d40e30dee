#include "core/net/tokens.hpp"

#include "core/byte_order_mark.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>

#include "core/net/url.hpp"

namespace sprout::net {
namespace {

constexpr size_t kShortestSecret = 8;  // anything shorter may be in an address by chance

[[noreturn]] void refuse(std::string_view cause) {
  fail(Fault::invalid, "the login program gave {}; tell the game's publisher", cause);
}

std::vector<std::string> split(std::string_view text, const char* separators) {
  std::vector<std::string> parts;
  boost::split(parts, text, boost::is_any_of(separators));
  std::erase(parts, "");
  return parts;
}

std::string take_word(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line.remove_prefix(std::min(line.find_first_not_of(" \t", word.size()), line.size()));
  return std::string(word);
}

std::string unescaped(const std::string& text) {
  int size = 0;
  const Owned<char, &curl_free> plain(curl_easy_unescape(nullptr, text.c_str(), 0, &size));
  return {plain.get(), static_cast<size_t>(size)};
}

std::string check_folder(const std::string& text) {
  const Url url(text);
  if (!url.is_web() || url.part(CURLUPART_QUERY) || url.part(CURLUPART_USER))
    refuse("an 'access' line that does not start with the repo's plain address");
  if (url.part(CURLUPART_SCHEME) != "https" && !url.is_loopback())
    refuse("access to an http:// address, on the way to which anyone could read the token; it must be https://");
  return url.text();
}

// The longest word, which is the token or the signature rather than a name or a date.
std::string secret_in(const std::string& text) {
  const std::vector<std::string> words = split(text, " &=;");
  return words.empty() ? "" : unescaped(*std::ranges::max_element(words, {}, &std::string::size));
}

bool holds_secret(const std::string& url, const Token& token) {
  std::vector<std::string> secrets = {secret_in(token.query)};
  for (const std::string& header : token.headers) secrets.push_back(secret_in(header.substr(header.find(':') + 1)));
  // Twice, as an address may be a parameter of another.
  const std::array forms = {unescaped(url), unescaped(unescaped(url))};
  return std::ranges::any_of(secrets, [&](const std::string& secret) {
    return secret.size() >= kShortestSecret &&
           std::ranges::any_of(forms, [&](const std::string& form) { return form.find(secret) != std::string::npos; });
  });
}

// All or none, as another host's own signature may have a parameter in common with this one.
void remove_query(Url& url, const std::string& query) {
  std::vector<std::string> parameters = split(url.part(CURLUPART_QUERY).value_or(""), "&");
  for (const std::string& own : split(query, "&")) {
    if (std::erase_if(parameters, [&](const std::string& each) { return unescaped(each) == unescaped(own); }) == 0)
      return;
  }
  url.set(CURLUPART_QUERY, parameters.empty() ? nullptr : fmt::format("{}", fmt::join(parameters, "&")).c_str());
}

}  // namespace

Tokens::Tokens(std::string_view answer) {
  for (std::string& line : split(without_byte_order_mark(answer), "\r\n")) {
    boost::trim(line);
    std::string_view rest = line;
    const std::string word = take_word(rest);
    if (word == "access") add(rest);
    if (word != "expires") continue;
    int seconds = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), seconds);
    if (error != std::errc() || end != rest.data() + rest.size() || seconds <= 0 || seconds > 366 * 86400)
      refuse("an 'expires' line that is not the seconds from now, up to a year");
    lifetime_ = std::chrono::seconds(seconds);
  }
}

void Tokens::add(std::string_view words) {
  const std::string folder = check_folder(take_word(words));
  const std::string kind = take_word(words);
  if (!std::ranges::all_of(words, [](char c) { return c >= ' ' && c <= '~'; }))
    refuse("a token that is not printable ASCII");
  const auto known = std::ranges::find(tokens_, folder, &Token::folder);
  Token& token = known != tokens_.end() ? *known : tokens_.emplace_back(Token{.folder = folder});
  const size_t colon = words.find(':');
  if (kind == "header" && colon > 0 && colon < words.size() - 1 && words.find(' ') > colon && !words.empty()) {
    token.headers.emplace_back(words);
  } else if (kind == "query" && !words.empty() && words.find_first_of(" #") == std::string_view::npos) {
    token.query = words.substr(words.starts_with('?') ? 1 : 0);
  } else {
    refuse("an 'access' line that is neither 'access URL header NAME: VALUE' nor 'access URL query TEXT'");
  }
}

const Token* Tokens::find(const std::string& url) const {
  const Url parsed(url);
  const Token* found = nullptr;
  for (const Token& token : tokens_) {
    if (Url(token.folder).covers(parsed) && (found == nullptr || token.folder.size() > found->folder.size()))
      found = &token;
  }
  return found;
}

std::string Tokens::follow(const std::string& target) const {
  Url url(target);
  for (const Token& token : tokens_) {
    if (!token.query.empty()) remove_query(url, token.query);
  }
  std::string clean = url.text();
  const Token* own = find(clean);
  const auto leaks = [&](const Token& token) { return holds_secret(clean, token); };
  if (std::ranges::any_of(tokens_, leaks) && (own == nullptr || !leaks(*own))) {
    fail(Fault::io, "the server redirects to another address with the player's token in it");
  }
  return clean;
}

}  // namespace sprout::net
