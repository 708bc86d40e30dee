#pragma once

#include <string>

// What a window asks of the player's desktop.
namespace sprout::os {

// The language that the player reads, as the system writes it: "zh_TW.UTF-8", "en-GB". Empty if it is not set.
std::string user_language();
// Opens the folder in the system's file browser, and does not wait for that.
void show_folder(const std::string& path);

}  // namespace sprout::os
