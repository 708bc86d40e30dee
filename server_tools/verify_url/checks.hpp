#pragma once

#include "server_tools/verify_url/site.hpp"

// What is asked of each address. Every finding names the setting to change.
namespace sprout::ops {

// That it is the repo's channel of this moment, and that no cache may keep it long.
void check_channel(Site& site, const Repo& repo, const std::string& name);
// That `range` of the object is `expected`, and may be cached for long.
void check_object(Site& site, const std::string& object, Range range, ByteView expected);
// On one pack of at least two bytes: ranges, compression, connections, and who may read it.
void check_manners(Site& site, const std::string& pack, uint64_t size);

}  // namespace sprout::ops
