#pragma once

#include <fmt/core.h>

#include <random>
#include <string>

// A file is written under such a name, and renamed once it is whole.
namespace sprout {

inline constexpr std::string_view kDraftPrefix = ".draft-";

inline std::string draft_name() { return fmt::format("{}{:08x}", kDraftPrefix, std::random_device()()); }

}  // namespace sprout
