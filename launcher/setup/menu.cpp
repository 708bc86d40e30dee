#include "launcher/setup/menu.hpp"

#include "core/files.hpp"
#include "core/install/own_programs.hpp"
#include "core/os/desktop/menu.hpp"

namespace sprout::launcher::setup {
namespace {

constexpr size_t kMaxNameSize = 100;
// The entry's id, so that it is found even after the install was moved.
constexpr const char* kIdFile = "menu-entry";

std::string entry_id(ByteView number) { return "sprout-" + to_hex(number); }

}  // namespace

std::string file_name_for(const std::string& game) {
  std::string name;
  for (const char c : game) {
    const bool continues = (c & 0xC0) == 0x80;
    if (name.size() >= kMaxNameSize && !continues) break;
    const bool barred =
        static_cast<unsigned char>(c) < ' ' || std::string_view(R"(<>:"/\|?*)").find(c) != std::string_view::npos;
    if (!barred && c != ' ' && (c != '.' || !name.empty())) {
      name += c;
    } else if (!name.empty() && name.back() != ' ') {
      name += ' ';
    }
  }
  name.erase(name.find_last_not_of(". ") + 1);
  if (name.empty()) return "Game";
  return windows_objection(name) ? "_" + name : name;
}

void add_to_menu(const InstallPaths& paths, const Branding& branding, uint64_t size) {
  remove_from_menu(paths);
  const Bytes number = BinaryWriter().fixed(checksum(paths.root())).take();
  const std::string icon = branding.icon.empty() ? "" : paths.own("icon.png");
  if (!icon.empty()) replace_file(icon, branding.icon);
  replace_file(paths.own(kIdFile), number);
  os::add_menu_entry({.id = entry_id(number),
                      .name = branding.game,
                      .file_name = file_name_for(branding.game),
                      .publisher = branding.studio,
                      .folder = paths.root(),
                      .program = OwnPrograms(paths).starter(),
                      .icon = icon,
                      .size = size});
}

void remove_from_menu(const InstallPaths& paths) {
  if (const std::optional<Bytes> number = read_file_if_exists(paths.own(kIdFile))) {
    os::remove_menu_entry(entry_id(*number));
  }
}

}  // namespace sprout::launcher::setup
