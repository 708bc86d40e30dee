#include "core/format/install_plan.hpp"

#include "core/format/bounds.hpp"
#include "core/format/release_json.hpp"

namespace sprout {
namespace {

constexpr int kFormat = 1;

}  // namespace

SPROUT_JSON(InstallPlan, url, ca, channel, repo, key, release, stub, plain, mount, login, boot_download, full_download,
            boot_disk, full_disk)

Bytes encode(const InstallPlan& plan) { return encode_document(plan, kFormat); }
InstallPlan decode_install_plan(ByteView text) {
  check_json_size(text, "the installer");
  return decode_document<InstallPlan>(text, kFormat, "the installer");
}

}  // namespace sprout
