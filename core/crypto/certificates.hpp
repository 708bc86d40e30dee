#pragma once

#include "core/error.hpp"
#include "core/files.hpp"

namespace sprout {

// The text of a PEM file.
inline std::string load_certificates(const std::string& path) {
  std::string text = read_file(path);
  if (text.find("BEGIN CERTIFICATE") == std::string::npos) fail(Fault::invalid, "{} holds no PEM certificate", path);
  return text;
}

}  // namespace sprout
