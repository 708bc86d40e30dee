#include "core/format/scenes.hpp"

#include <map>

#include "core/format/record_parts.hpp"
#include "core/format/tree_writer.hpp"

// A cue: 'c' path 0 end, holding its begin, scene and step. A step: 'n' scene step, holding its path and ranges.
namespace sprout {
namespace {

constexpr const char* kWhat = "a prediction in the index of packs";

Bytes cue_prefix(std::string_view path) { return BinaryWriter().fixed('c').raw(path).fixed('\0').take(); }

Bytes numbered(Bytes key, uint64_t number) {
  append_sortable(key, number);
  return key;
}

Bytes scene_prefix(size_t scene) { return numbered("n", scene); }

}  // namespace

void write_scenes(TreeWriter& out, const Scenes& scenes) {
  std::map<Bytes, Bytes> cues;
  for (const auto& [path, range, place] : scenes.cues) {
    cues[numbered(cue_prefix(path), range.end)] =
        BinaryWriter().varint(range.begin).varint(place.scene).varint(place.step).take();
  }
  for (const auto& [key, value] : cues) out.add(key, value);
  for (size_t scene = 0; scene < scenes.steps.size(); ++scene) {
    size_t number = 0;
    for (const SceneStep& step : scenes.steps[scene]) {
      BinaryWriter value;
      write_ranges(value.counted(step.path), step.ranges);
      out.add(numbered(scene_prefix(scene), number++), value.view());
    }
  }
}

std::optional<ScenePlace> find_cue(const Tree& index, std::string_view path, Range range) {
  const Bytes prefix = cue_prefix(path);
  std::optional<ScenePlace> place;
  index.scan(prefix, numbered(prefix, range.begin + 1), [&](const Tree::Record& record) {
    BinaryReader in(record.value, kWhat);
    if (in.varint() < range.end) place = {in.at_most(UINT32_MAX), in.at_most(kMaxSceneSteps)};
    return false;
  });
  return place;
}

std::vector<SceneStep> steps_from(const Tree& index, ScenePlace place) {
  const Bytes prefix = scene_prefix(place.scene);
  std::vector<SceneStep> steps;
  index.scan(prefix, numbered(prefix, place.step), [&](const Tree::Record& record) {
    BinaryReader in(record.value, kWhat);
    steps.push_back({std::string(in.counted()), read_ranges(in)});
    in.require(steps.size() <= kMaxSceneSteps && steps.back().ranges.size() <= kMaxStepRanges);
    return true;
  });
  return steps;
}

}  // namespace sprout
