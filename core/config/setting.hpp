#pragma once

#include <toml++/toml.h>

#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"

namespace sprout {

// One value of a TOML file, read as the type that its key calls for. Every refusal gives file, line and cause.
// It points into the table and the file name that it was made from.
class Setting {
 public:
  using Names = std::vector<std::string_view>;

  static toml::table parse(const std::string& file);
  Setting(const toml::node& node, std::string_view file, std::string key)
      : node_(&node), file_(file), key_(std::move(key)) {}

  const std::string& key() const { return key_; }
  std::string origin() const;  // "file:line"
  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    fail(Fault::invalid, "{}: {}", origin(), fmt::format(format, std::forward<Args>(args)...));
  }

  bool flag() const;
  int64_t number(int64_t least, int64_t most) const;
  uint64_t size() const;
  // Any string, or a number or boolean as it would be written.
  std::string text() const;
  // A string that is not empty and has no control character.
  std::string word() const;
  // A word with '/' for each backslash.
  std::string path() const;
  // The index of the value among `choices`, in any case.
  size_t choice(const Names& choices) const;
  // A lone value counts as a list of one.
  std::vector<Setting> items() const;

  bool is_table() const { return node_->is_table(); }
  std::vector<Setting> members() const;
  void allow_keys(const Names& keys) const;
  std::optional<Setting> find(std::string_view key) const;

 private:
  const toml::table& table() const;

  const toml::node* node_;
  std::string_view file_;
  std::string key_;
};

}  // namespace sprout
