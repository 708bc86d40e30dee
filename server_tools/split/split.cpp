#include "server_tools/split/split.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/files.hpp"
#include "core/os/file.hpp"
#include "core/parallel.hpp"
#include "core/path.hpp"
#include "core/progress.hpp"
#include "server_tools/split/part.hpp"
#include "server_tools/split/placement.hpp"

namespace sprout::ops {
namespace {

constexpr uint64_t kMaxInputSize = UINT32_MAX;  // all that a .glb can hold
constexpr size_t kMaxStemSize = 60;

// Safe in a URI, in a table, in a pattern and on any system.
std::string plain_name(std::string name) {
  const auto is_odd = [](unsigned char c) { return c >= 0x80 || (std::isalnum(c) == 0 && c != '-'); };
  name.resize(std::min(name.size(), kMaxStemSize));
  std::ranges::replace_if(name, is_odd, '_');
  return name;
}

std::string extension_for(const Json& image) {
  const std::string uri = image.value("uri", "");
  if (!uri.empty() && !uri.starts_with("data:")) return plain_name(uri.substr(uri.rfind('.') + 1));
  const std::string type = image.value("mimeType", uri.substr(0, uri.find(';')));
  if (type.ends_with("dds")) return "dds";
  return type.ends_with("jpeg") ? "jpg" : plain_name(type.substr(type.rfind('/') + 1));
}

// Images become files, so that cells which share one fetch it once. Names last from one export to the next.
std::vector<std::string> name_images(const Gltf& gltf) {
  std::vector<std::string> paths;
  std::map<std::string, size_t> uses;
  for (const Json& image : list_in(gltf.json, "images")) {
    std::string stem = image.value("name", "");
    if (const std::string uri = image.value("uri", "data:"); !uri.starts_with("data:")) stem = name_of(uri_path(uri));
    stem = plain_name(stem.substr(0, stem.rfind('.')));
    if (stem.empty() || windows_objection(stem)) stem += "image";
    const std::string extension = extension_for(image);
    const size_t use = ++uses[fold(fmt::format("{}.{}", stem, extension))];
    paths.push_back(fmt::format("textures/{}{}.{}", stem, use > 1 ? fmt::format(".{}", use) : "", extension));
  }
  return paths;
}

class Splitter {
 public:
  explicit Splitter(const SplitOptions& options)
      : options_(options),
        gltf_(read_gltf(read_file(options.scene, kMaxInputSize),
                        [&](const std::string& path) { return read_beside(path); })),
        scene_(gltf_),
        placement_(place_objects(scene_, options.cell_size, options.largest)),
        image_paths_(name_images(gltf_)) {}

  Split write(const std::string& folder) {
    folder_ = folder;
    make_folders(join(folder, "cells"));
    Split split{.other_scenes = gltf_.json["scenes"].size() - 1};
    std::vector<const std::vector<size_t>*> tops = {&placement_.base};
    split.files.push_back({.path = "base.glb"});
    for (const auto& [cell, objects] : placement_.cells) {
      split.files.push_back({.path = fmt::format("cells/{}_{}.glb", cell.first, cell.second)});
      tops.push_back(&objects);
    }
    Progress progress("Splitting", tops.size(), Progress::Unit::items);
    pipeline(
        tops.size(),
        [&](size_t i) {
          return extract_part(scene_, *tops[i],
                              [&](size_t image) { return (i > 0 ? "../" : "") + image_paths_[image]; });
        },
        [&](size_t i, const Part& part) {
          save_part(part, *tops[i], split.files[i]);
          progress.advance(1);
        });
    std::string table = "path,needs\n";
    for (const SplitFile& file : split.files)
      table += fmt::format("{},{}\n", file.path, fmt::join(file.resources, "|"));
    save(kTiesTable, table);
    os::sync_many(folder, written_);
    return split;
  }

 private:
  Bytes read_beside(const std::string& path) const {
    if (path.starts_with('/') || path.find(':') != std::string::npos) {
      fail(Fault::invalid, "it refers to {}, which is not a relative path; export it with its files beside it", path);
    }
    return read_file(join(parent_of(options_.scene), path), kMaxInputSize);
  }

  void save(const std::string& path, ByteView bytes) {
    os::File(written_.emplace_back(join(folder_, path)), os::Open::create).write_at(0, bytes);
  }

  void save_part(const Part& part, const std::vector<size_t>& tops, SplitFile& file) {
    save(file.path, part.file);
    file.size = part.file.size();
    for (const size_t top : tops) file.objects.push_back(scene_.node(top).value("name", fmt::format("node {}", top)));
    for (const size_t index : part.images) {
      file.resources.push_back(image_paths_[index]);
      if (!saved_images_.insert(index).second) continue;
      const Json& image = item_in(gltf_.json, "images", index);
      const std::optional<Bytes> embedded = embedded_image(gltf_, image);
      os::make_folder(join(folder_, "textures"));
      save(image_paths_[index], embedded ? *embedded : read_beside(uri_path(image.value("uri", ""))));
    }
  }

  const SplitOptions& options_;
  Gltf gltf_;
  Scene scene_;
  Placement placement_;
  std::vector<std::string> image_paths_;
  std::string folder_;
  std::set<size_t> saved_images_;
  std::vector<std::string> written_;
};

}  // namespace

Split split_scene(const SplitOptions& options) {
  const std::string out = os::absolute(options.out);
  // Cells left from an earlier cut would draw their objects a second time.
  if (const auto found = os::info(out); found && (found->kind != os::FileKind::folder || !os::list(out).empty())) {
    fail(Fault::invalid, "{} is not an empty folder; remove it, or give another --out", options.out);
  }
  try {
    return reading_gltf([&] { return Splitter(options).write(out); });
  } catch (const Error& error) {
    for (const char* name : {"base.glb", "cells", "textures", kTiesTable}) remove_tree(join(out, name));
    fail(error.fault(), "cannot split {}: {}", options.scene, error.what());
  }
}

}  // namespace sprout::ops
