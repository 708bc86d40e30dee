#include "core/os/desktop/menu.hpp"

#include "core/files.hpp"
#include "core/os/desktop/xdg_posix.hpp"
#include "core/os/file.hpp"

// The Desktop Entry Specification, 1.5.
namespace sprout::os {
namespace {

std::string entry_path(const std::string& id) {
  return join(xdg_folder("XDG_DATA_HOME", ".local/share"), "applications/" + id + ".desktop");
}

std::string as_value(std::string_view text) {
  constexpr std::string_view kSpecial = "\\\n\r\t";
  constexpr std::string_view kLetters = "\\nrt";
  std::string value;
  for (const char c : text) {
    const size_t special = kSpecial.find(c);
    if (special != std::string_view::npos) value += '\\';
    value += special == std::string_view::npos ? c : kLetters[special];
  }
  return value;
}

std::string as_command(std::string_view program) {
  // A program's own path may not hold these two, but an argument may.
  std::string command = program.find_first_of("%=") == std::string_view::npos ? "\"" : "nice -n0 \"";
  for (const char c : program) {
    if (c == '"' || c == '`' || c == '$' || c == '\\') command += '\\';
    if (c == '%') command += '%';
    command += c;
  }
  return as_value(command + '"');
}

}  // namespace

void add_menu_entry(const MenuEntry& entry) {
  const std::string path = entry_path(entry.id);
  make_folders(std::string(parent_of(path)));
  replace_file(
      path, fmt::format("[Desktop Entry]\n"
                        "Type=Application\n"
                        "Name={0}\n"
                        "Comment={1}\n"
                        "Icon={2}\n"
                        "Exec={3}\n"
                        "Categories=Game;\n"
                        "Actions=uninstall;\n"
                        "\n"
                        "[Desktop Action uninstall]\n"
                        "Name=Uninstall\n"
                        "Name[zh_CN]=卸载\n"
                        "Name[zh_TW]=解除安裝\n"
                        "Exec={3} --uninstall\n",
                        as_value(entry.name), as_value(entry.publisher),
                        entry.icon.empty() ? "applications-games" : as_value(entry.icon), as_command(entry.program)));
}

void remove_menu_entry(const std::string& id) { remove(entry_path(id)); }

}  // namespace sprout::os
