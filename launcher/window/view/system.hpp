#pragma once

#include <string>

// What FLTK leaves to the platform.
namespace sprout::launcher::window {

// Without one, FLTK would end the program.
bool has_display();
// The family of an installed font that suits the language (a Texts::language) and has the text's characters.
std::string font_family(const std::string& language, std::string_view text);

}  // namespace sprout::launcher::window
