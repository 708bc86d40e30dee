#pragma once

#include "core/config/config.hpp"

namespace sprout::ops {

inline constexpr uint64_t kMaxStandInInput = 500'000'000;

struct StandIn {
  Bytes bytes;
  bool paddable = false;  // its format ignores trailing bytes
};

// Where an artist's stand-in for the build's file `path` lies on this machine.
std::string supplied_stand_in_file(const StandInRule& rule, const Config& config, std::string_view path);

// Identifies the maker and its settings, so that an unchanged file keeps the stand-in that it has.
// Zero where the result is not made from the real file, as for an artist's.
uint32_t stand_in_recipe(const StandInRule& rule, const Config& config);
// A recipe that stands for `recipe` together with `more`. Never zero.
uint32_t mix_recipe(uint32_t recipe, ByteView more);

// The stand-in for the build's file `path`, which lies at `source`. Empty where a maker's would save too little beside
// the next finer level, which is the real file unless `finer_size` is given. Throws Fault::invalid, with the cause, for
// a file that the rule cannot handle. Thread-safe.
std::optional<StandIn> make_stand_in(const StandInRule& rule, const Config& config, std::string_view path,
                                     const std::string& source, std::optional<uint64_t> finer_size = {});

}  // namespace sprout::ops
