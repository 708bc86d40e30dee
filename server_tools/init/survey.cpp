#include "server_tools/init/survey.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/path.hpp"
#include "server_tools/init/programs.hpp"

namespace sprout::ops {
namespace {

using Words = std::initializer_list<std::string_view>;

constexpr uint64_t kLeastImageSize = 8'000;
constexpr uint64_t kLeastMusicSize = 1'000'000;  // outside a music folder, shorter sounds are taken for effects
constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz";

bool is_one_of(std::string_view name, Words words) { return std::ranges::count(words, fold(name)) != 0; }

std::string_view stem_of(std::string_view name) { return name.substr(0, name.rfind('.')); }
std::string_view extension_of(std::string_view path) { return name_of(path).substr(stem_of(name_of(path)).size()); }

bool is_unwritable(unsigned char c) { return c < ' ' || c == 0x7f || c == '\\'; }

// A pattern for exactly this text, as nearly as patterns can say it.
std::string literal(std::string_view text) {
  std::string pattern(text);
  std::ranges::replace_if(
      pattern, [](unsigned char c) { return is_unwritable(c) || c == '*'; }, '?');
  return pattern;
}

// The path up to the first of its names that passes `test`; empty if none does.
template <class Test>
std::string_view up_to(std::string_view path, const Test& test) {
  for (std::string_view rest = path; !rest.empty();) {
    const std::string_view name = take_name(rest);
    if (test(name)) return path.substr(0, static_cast<size_t>(name.data() - path.data()) + name.size());
  }
  return {};
}

// The part of a name, as spelled there, that marks an image as data or text even inside a longer word.
std::string_view telling_part(std::string_view name) {
  const auto same_letter = [](char found, char lower) { return found == lower || found == lower - 'a' + 'A'; };
  for (const std::string_view part : {"height", "mask", "font", "collision", "glyph", "cursor", "palette", "icon"}) {
    const auto found = std::search(name.begin(), name.end(), part.begin(), part.end(), same_letter);
    if (found != name.end()) return name.substr(found - name.begin(), part.size());
  }
  return {};
}

bool suggests_exact_image(std::string_view name) {
  if (!telling_part(name).empty()) return true;
  const std::string folded = fold(name);
  for (size_t begin = 0, end = 0; begin < folded.size(); begin = end + 1) {
    end = std::min(folded.find_first_not_of(kLetters, begin), folded.size());
    const std::string_view word = std::string_view(folded).substr(begin, end - begin);
    if (is_one_of(word, {"ui", "gui", "hud", "interface", "menu", "menus", "skins", "lut", "luts", "splat"})) {
      return true;
    }
  }
  return false;
}

// The images beside one are a level's other layers, such as where its trees stand, whatever their names.
bool is_height_map(std::string_view name) {
  return is_one_of(stem_of(name), {"elev", "elevation", "heightmap", "height_map", "heightfield"});
}

// Such as de, pt_BR, fil or zh-Hans.
bool is_language_code(std::string_view text) {
  const size_t letters = std::min(text.find_first_not_of(kLetters), text.size());
  if (letters < 2 || letters > 3 || text.size() > 10) return false;
  if (letters == text.size()) return true;
  const bool has_region = text[letters] == '_' || text[letters] == '-';
  return has_region && fold(text.substr(letters + 1)).find_first_not_of(kLetters) == std::string::npos;
}

void add(FileGroup& group, std::string pattern, uint64_t size) {
  group.patterns.insert(std::move(pattern));
  ++group.files;
  group.bytes += size;
}

void note_image(FileGroup& images, FileGroup& exact_images, std::string_view path, uint64_t size, bool in_level) {
  const std::string_view exact = up_to(path, suggests_exact_image);
  if (const std::string_view part = telling_part(name_of(path)); exact == path && !part.empty()) {
    add(exact_images, fmt::format("**/*{}*{}", part, extension_of(path)), size);
  } else if (!exact.empty()) {
    add(exact_images, literal(exact) + (exact == path ? "" : "/**"), size);
  } else if (in_level) {
    add(exact_images, join("**", literal(name_of(path))), size);
  } else if (size >= kLeastImageSize) {
    add(images, fmt::format("**/*{}", extension_of(path)), size);
  }
}

void note_sound(Survey& survey, std::string_view path, uint64_t size) {
  const std::string_view folder = up_to(parent_of(path), [](std::string_view name) {
    return is_one_of(name, {"music", "bgm", "soundtrack"});
  });
  if (folder.empty() && size < kLeastMusicSize) return;
  const std::string pattern =
      folder.empty() ? literal(path) : fmt::format("{}/**/*{}", literal(folder), extension_of(path));
  add(survey.music, pattern, size);
  if (is_one_of(extension_of(path), {".ogg", ".wav"})) add(survey.convertible_music, pattern, size);
}

void note_language(Survey& survey, std::string_view path, uint64_t size) {
  const std::string_view folder = up_to(parent_of(path), [](std::string_view name) {
    return is_one_of(name, {"locale", "locales", "lang", "languages", "i18n", "l10n", "translations", "localization"});
  });
  std::string_view below = folder.empty() ? name_of(path) : path.substr(folder.size() + 1);
  const std::string_view name = take_name(below);
  const std::string_view code = stem_of(name);
  if (!is_language_code(code)) return;
  if (is_one_of(extension_of(name), {".po", ".mo"})) {
    add(survey.languages[std::string(code)], join("**", name), size);
  } else if (!folder.empty()) {
    add(survey.languages[std::string(code)], literal(join(folder, name)), size);
  }
}

void note_file(Survey& survey, std::string_view path, uint64_t size, bool in_level) {
  const std::string extension = fold(extension_of(path));
  add(survey.all, "**", size);
  note_language(survey, path, size);
  if (is_one_of(extension, {".png", ".jpg", ".jpeg"}))
    note_image(survey.images, survey.exact_images, path, size, in_level);
  if (is_one_of(extension, {".dds", ".ktx2"})) note_image(survey.textures, survey.exact_textures, path, size, in_level);
  if (extension == ".glb" && size >= kLeastImageSize)
    add(survey.models, fmt::format("**/*{}", extension_of(path)), size);
  if (is_one_of(extension, {".ogg", ".opus", ".mp3", ".flac", ".wav", ".m4a"})) note_sound(survey, path, size);
  if (is_one_of(extension, {".mp4", ".webm", ".ogv", ".mkv", ".avi", ".wmv", ".bik", ".bk2", ".usm"})) {
    add(survey.video, fmt::format("**/*{}", extension_of(path)), size);
  }
  survey.has_meshes |= is_one_of(extension, {".gltf", ".glb", ".fbx", ".dae", ".mesh", ".b3d", ".spm", ".md3", ".iqm"});
}

void walk(const std::string& build, const std::string& folder, Survey& survey, ProgramSearch& programs) {
  std::vector<std::string> names = os::list(join(build, folder));
  std::ranges::sort(names);
  const bool is_level = std::ranges::any_of(names, is_height_map);
  for (const std::string& name : names) {
    const std::string path = join(folder, name);
    const auto info = name.starts_with('.') || !is_utf8(name) ? std::nullopt : os::info(join(build, path));
    if (info && info->kind == os::FileKind::folder) walk(build, path, survey, programs);
    if (!info || info->kind != os::FileKind::file) continue;
    note_file(survey, path, info->size, is_level);
    if (std::ranges::none_of(path, is_unwritable)) programs.consider(build, path, *info);
  }
}

}  // namespace

Survey survey_build(const std::string& build) {
  const auto found = os::info_of_target(build);
  if (!found || found->kind != os::FileKind::folder) {
    fail(Fault::not_found, "{} is not a folder; give the one that you ship to players", build);
  }
  Survey survey{.name = literal(name_of(os::absolute(build)))};
  if (survey.name.empty()) survey.name = "Game";
  ProgramSearch programs;
  walk(build, "", survey, programs);
  survey.programs = programs.result();
  return survey;
}

}  // namespace sprout::ops
