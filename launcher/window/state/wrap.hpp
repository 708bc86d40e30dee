#pragma once

#include <functional>
#include <string>
#include <vector>

namespace sprout::launcher::window {

using Measure = std::function<double(std::string_view)>;

// Anyone's text as lines no wider than `width`, with no control characters. Lines break at blanks and slashes, between
// Chinese or Japanese characters, and inside a word that fills one. Past `most` lines, the last ends in an ellipsis.
std::vector<std::string> wrap(std::string_view text, double width, const Measure& measure, size_t most = SIZE_MAX);

}  // namespace sprout::launcher::window
