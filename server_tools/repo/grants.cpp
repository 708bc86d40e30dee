#include "server_tools/repo/grants.hpp"

#include "core/crypto/trust.hpp"
#include "core/units.hpp"

namespace sprout::ops {

void check_grants(const std::vector<Grant>& grants, std::string_view what) {
  if (grants.empty() || grants.back().publishers.empty()) {
    fail(Fault::invalid, "{} names no publishing key; give the file that 'sprout-ops delegate' wrote", what);
  }
  Trust trust{.keys = {grants.front().root}};
  for (const Grant& grant : grants) {
    follow_grants({grant}, trust);
    if (trust.grant != grant) fail(Fault::corrupt, "{} is damaged at grant {}; restore it", what, grant.number);
  }
}

std::vector<Grant> read_grants(const Repo& repo) {
  const std::optional<Bytes> text = repo.read(kGrantsObject);
  if (!text) return {};
  const std::string what = join(repo.address(), kGrantsObject);
  std::vector<Grant> grants = decode_grants(*text, what);
  check_grants(grants, what);
  return grants;
}

std::vector<Grant> grants_for_channel(const std::vector<Grant>& grants) {
  std::vector<Grant> needed;
  for (const Grant& grant : grants) {
    if (grant.next_root != grant.root || &grant == &grants.back()) needed.push_back(grant);
  }
  return needed;
}

void check_unexpired(const Grant& grant) {
  if (unix_time() <= grant.expires) return;
  fail(Fault::untrusted,
       "the root key's grant to the publishing keys ended on {}, so players would refuse this; run 'sprout-ops "
       "delegate' and 'sprout-ops rekey'",
       format_time(grant.expires));
}

}  // namespace sprout::ops
