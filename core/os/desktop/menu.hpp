#pragma once

#include <string>

#include "core/bytes.hpp"

// A program's place in this user's menu, and in the system's list of what can be uninstalled.
namespace sprout::os {

struct MenuEntry {
  std::string id;  // letters, digits and dashes
  std::string name;
  std::string file_name;  // the name, as every file system takes it
  std::string publisher;
  std::string folder;
  std::string program;  // started with no argument, or with --uninstall
  std::string icon;     // a PNG file, if any; Windows takes the program's own
  uint64_t size = 0;
};

// Replaces an entry with the same id.
void add_menu_entry(const MenuEntry& entry);
// A missing one is no error.
void remove_menu_entry(const std::string& id);

}  // namespace sprout::os
