#pragma once

#include <functional>
#include <string>
#include <vector>

namespace sprout::ops {

// What a publish has to say while it runs. Warnings are what --strict refuses.
class Notices {
 public:
  explicit Notices(std::function<void(std::string_view)> show = [](std::string_view) {}) : show_(std::move(show)) {}

  void note(const std::string& message);
  void warn(const std::string& message);

  const std::vector<std::string>& notes() const { return notes_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  std::function<void(std::string_view)> show_;
  std::vector<std::string> notes_;
  std::vector<std::string> warnings_;
};

// The first few, each on an indented line of its own, and the count of the rest.
std::string indented_list(const std::vector<std::string>& lines);

}  // namespace sprout::ops
