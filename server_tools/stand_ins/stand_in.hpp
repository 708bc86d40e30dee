#pragma once

#include "core/config/config.hpp"

namespace sprout::ops {

struct StandIn {
  Bytes bytes;
  bool paddable = false;  // its format ignores trailing bytes
};

// Where an artist's stand-in for the build's file `path` lies on this machine.
std::string supplied_stand_in_file(const StandInRule& rule, const Config& config, std::string_view path);

// Identifies the maker and its settings, so that an unchanged file keeps the stand-in that it has.
// Zero where the result does not follow from the real file alone, as for an artist's.
uint32_t stand_in_recipe(const StandInRule& rule);

// The stand-in for the build's file `path`, which lies at `source`. Empty where one would save too little to be worth
// it. Throws Fault::invalid, with the cause, for a file that the rule cannot handle. Thread-safe.
std::optional<StandIn> make_stand_in(const StandInRule& rule, const Config& config, std::string_view path,
                                     const std::string& source);

}  // namespace sprout::ops
