#include "tests/server_tools/studio.hpp"

#include <random>

#include "core/files.hpp"
#include "core/path.hpp"

namespace sprout::test {

Studio::Studio() {
  key.save(options.key_file);
  make_folders(options.build);
}

void Studio::link(const std::string& path, const std::string& target) const {
  make_folders(join(options.build, parent_of(path)));
  os::make_link(join(options.build, path), target);
}

void Studio::configure(const std::string& toml, uint64_t budget) const {
  write(kConfigName, fmt::format("boot_budget = \"{}B\"\n{}", budget + ops::kProgramsAllowance, toml));
}

void Studio::trace(const std::vector<TraceEvent>& events) {
  Bytes text = encode_trace_header(0);
  for (const TraceEvent& event : events) text += encode(event);
  options.traces.push_back(folder.write(fmt::format("trace{}", options.traces.size()), text));
}

ops::Published Studio::publish(const std::string& version, ops::Repo& to) {
  options.version = version;
  notices = ops::Notices();
  return ops::publish(to, options, notices);
}

std::map<std::string, Bytes> Studio::contents(const ops::StoredRelease& stored) const {
  const ops::StoredRelease loaded = ops::load_release(repo, stored.ref);
  const ops::ReleaseReader reader(repo, loaded.release, loaded.layout);
  std::map<std::string, Bytes> found;
  reader.manifest().walk([&](const Entry& entry) {
    Bytes& bytes = found[entry.path()];
    if (entry.kind == os::FileKind::folder) bytes = "/";
    if (entry.kind == os::FileKind::link) bytes = fmt::format("-> {}", entry.link_target);
    for (const LocatedChunk& chunk : reader.locate(entry)) bytes += reader.read(chunk);
    return true;
  });
  return found;
}

ops::ReleaseReader Studio::open(const ops::Published& published) const {
  return {repo, published.stored.release, published.stored.layout};
}

Channel Studio::live() const {
  const Envelope envelope = decode_envelope(repo.read(channel_object("live")).value(), "the channel");
  EXPECT_TRUE(verify(key.public_key(), envelope.text, envelope.signature));
  return decode_channel(envelope.text);
}

Bytes prose(size_t size, uint64_t seed) {
  static const Bytes kPhrases = to_hex(noise(4000, 99));
  std::mt19937_64 random(seed);
  Bytes text;
  while (text.size() < size) text += kPhrases.substr(random() % 200 * 40, 40);
  text.resize(size);
  return text;
}

}  // namespace sprout::test
