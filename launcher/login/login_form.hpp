#pragma once

#include "core/os/process.hpp"
#include "core/os/secret_memory.hpp"
#include "launcher/audience.hpp"

namespace sprout::launcher {

// For a login program that may ask for a form (docs/login.md): "new", and then "filled".
inline constexpr const char* kFormVariable = "SPROUT_LOGIN_FORM";

// What the player has typed into a login program's forms.
class LoginForms {
 public:
  // Shows the form that the program's output describes after its first line, and keeps the answers.
  void ask(std::string_view output, Audience& audience);
  // All of them so far, one a line: the program's input when it runs again.
  std::string_view answers() const { return {memory_.bytes().data(), size_}; }

 private:
  os::SecretMemory memory_{os::kMaxInput};
  size_t size_ = 0;
};

}  // namespace sprout::launcher
