#include "server_tools/split/part.hpp"

#include "server_tools/gltf/repack.hpp"

namespace sprout::ops {
namespace {

using Pointer = Json::json_pointer;

class Extractor {
 public:
  Extractor(const Scene& scene, const std::function<std::string(size_t)>& image_uri)
      : scene_(scene), source_(scene.gltf.json), image_uri_(image_uri) {}

  Part run(std::span<const size_t> tops) {
    for (const char* key : {"asset", "extras", "extensionsUsed", "extensionsRequired"}) {
      if (source_.contains(key)) out_[key] = source_[key];
    }
    if (source_.contains("extensions")) {
      for (const auto& extension : source_["extensions"].items()) {
        if (extension.key() != "KHR_lights_punctual") out_["extensions"][extension.key()] = extension.value();
      }
    }
    out_["scene"] = 0;
    out_["scenes"][0] = scene_.description;
    choose_nodes(tops);
    for (const auto& [index, number] : nodes_) add_node(index, number);
    add_animations();
    return {Repacker(scene_.gltf).write(std::move(out_), GltfForm::binary), std::move(images_)};
  }

 private:
  using Edit = std::function<void(Json&)>;

  void choose_nodes(std::span<const size_t> tops) {
    for (std::vector<size_t> left(tops.begin(), tops.end()); !left.empty();) {
      const size_t index = left.back();
      left.pop_back();
      nodes_.emplace(index, 0);
      left.insert(left.end(), scene_.nodes[index].children.begin(), scene_.nodes[index].children.end());
    }
    for (const size_t top : tops) {
      for (auto above = scene_.nodes[top].parent; above && nodes_.emplace(*above, 0).second;)
        above = scene_.nodes[*above].parent;
    }
    size_t next = 0;
    for (auto& [index, number] : nodes_) number = next++;
  }

  void add_node(size_t index, size_t number) {
    Json node = Json::object();
    // An opened group may have 100,000 children, and a copy in every cell.
    for (const auto& property : scene_.node(index).items()) {
      if (property.key() != "children") node[property.key()] = property.value();
    }
    take(node, "mesh", "/meshes", [&](Json& mesh) { edit_mesh(mesh); });
    take(node, "skin", "/skins", [&](Json& skin) { edit_skin(skin); });
    take(node, "camera", "/cameras");
    if (const Pointer light("/extensions/KHR_lights_punctual"); node.contains(light)) {
      take(node[light], "light", "/extensions/KHR_lights_punctual/lights");
    }
    Json& place = out_["nodes"][number];
    if (place.contains("children")) node["children"] = std::move(place["children"]);
    place = std::move(node);
    const std::optional<size_t> parent = scene_.nodes[index].parent;
    (parent ? out_["nodes"][nodes_.at(*parent)]["children"] : out_["scenes"][0]["nodes"]).push_back(number);
  }

  // Copies the item of `list` that `object[key]` refers to, once, and makes the reference point to the copy.
  void take(Json& object, const char* key, const std::string& list, const Edit& edit = {}) {
    if (!object.contains(key)) return;
    const Pointer where(list);
    const auto [taken, is_new] = taken_.try_emplace({list, to_index(object[key])});
    if (is_new) {
      Json item = item_in(source_.at(where.parent_pointer()), where.back().c_str(), object[key]);
      if (edit) edit(item);
      taken->second = out_[where].size();
      out_[where].push_back(std::move(item));
    }
    object[key] = taken->second;
  }

  void edit_mesh(Json& mesh) {
    const auto take_material = [&](Json& user) {
      take(user, "material", "/materials", [&](Json& material) { take_textures(material); });
    };
    each_in(mesh, "primitives", [&](Json& primitive) {
      take_material(primitive);
      const Pointer variants("/extensions/KHR_materials_variants");
      if (primitive.contains(variants)) each_in(primitive[variants], "mappings", take_material);
    });
  }

  // Every material extension names its textures as the core does: "...Texture": {"index": 3}.
  void take_textures(Json& object) {
    for (const auto& property : object.items()) {
      if (!property.value().is_object() || property.key() == "extras") continue;
      if (property.key().ends_with("Texture")) {
        take(property.value(), "index", "/textures", [&](Json& texture) { edit_texture(texture); });
      } else {
        take_textures(property.value());
      }
    }
  }

  void edit_texture(Json& texture) {
    const auto take_image = [&](Json& user) {
      if (!user.contains("source")) return;
      const size_t index = to_index(user["source"]);
      take(user, "source", "/images", [&](Json& image) {
        images_.insert(index);
        image.erase("bufferView");
        image["uri"] = image_uri_(index);
      });
    };
    take(texture, "sampler", "/samplers");
    take_image(texture);
    each_in(texture, "extensions", take_image);
  }

  void edit_skin(Json& skin) const {
    each_in(skin, "joints", [&](Json& joint) { joint = nodes_.at(to_index(joint)); });
    if (!skin.contains("skeleton")) return;
    const auto root = nodes_.find(to_index(skin["skeleton"]));
    skin.erase("skeleton");
    if (root != nodes_.end()) skin["skeleton"] = root->second;
  }

  // Each keeps its name, so that a game can play the same one in every cell.
  void add_animations() {
    std::map<size_t, Json> animations;
    for (const auto& [index, number] : nodes_) {
      for (const auto& [animation, channel_number] : scene_.nodes[index].channels) {
        const Json& whole = source_["animations"][animation];
        Json& part = animations[animation];
        for (const char* key : {"name", "extras"}) {
          if (whole.contains(key) && !part.contains(key)) part[key] = whole[key];
        }
        Json channel = whole["channels"][channel_number];
        part["samplers"].push_back(item_in(whole, "samplers", channel.at("sampler")));
        channel["sampler"] = part["samplers"].size() - 1;
        channel["target"]["node"] = number;
        part["channels"].push_back(std::move(channel));
      }
    }
    for (auto& [index, animation] : animations) out_["animations"].push_back(std::move(animation));
  }

  const Scene& scene_;
  const Json& source_;
  const std::function<std::string(size_t)>& image_uri_;
  Json out_;
  std::map<size_t, size_t> nodes_;  // from the scene's numbers to the part's
  std::map<std::pair<std::string, size_t>, size_t> taken_;
  std::set<size_t> images_;
};

}  // namespace

Part extract_part(const Scene& scene, std::span<const size_t> tops,
                  const std::function<std::string(size_t)>& image_uri) {
  return Extractor(scene, image_uri).run(tops);
}

}  // namespace sprout::ops
