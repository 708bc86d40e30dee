#pragma once

#include <map>
#include <string>
#include <vector>

// A Command in the forms that CreateProcess takes.
namespace sprout::os {

// The one line that the child's C runtime splits back into these arguments.
std::wstring command_line(const std::vector<std::string>& arguments);
// This process's variables and the added ones.
std::wstring environment_block(const std::map<std::string, std::string>& added);

}  // namespace sprout::os
