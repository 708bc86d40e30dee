#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

namespace sprout::os {

// Standard input and output as a terminal that gives keys at once, with no echo, and understands ANSI sequences.
// Ctrl-C still interrupts. Its modes are put back when the object ends.
class Terminal {
 public:
  struct Size {
    size_t columns = 80;
    size_t rows = 24;
  };

  // Whether both streams are such a terminal.
  static bool is_available();
  Terminal();
  ~Terminal();

  Size size() const;
  // What was typed, in UTF-8, waiting up to `limit` for something. Nothing once the terminal is gone.
  std::optional<std::string> read(std::chrono::milliseconds limit) const;

 private:
  struct Modes;
  std::unique_ptr<Modes> saved_;
};

}  // namespace sprout::os
