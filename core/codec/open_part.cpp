#include "core/codec/open_part.hpp"

#include <algorithm>

#include "core/codec/parts.hpp"
#include "core/format/chunk.hpp"

namespace sprout {
namespace {

constexpr size_t kCopyCost = 4;
// A part that a plain delta all but copies is not worth its rebuilding.
constexpr size_t kLeastPlainSize = 120;
constexpr size_t kLeastPlainShare = 100;

// Opens the parts of the content, and returns its estimate.
size_t open_inner(OpenPart& outer, Transforms transforms, size_t depth) {
  const ByteView content = outer.opened.content;
  const ByteView old = outer.old_content;
  const std::vector<Copy> copies = find_copies(content, old, {.stride = 8, .tries = 4});
  const auto estimate = [&](Range range) { return estimate_plain(content, range, old, copies); };
  // The real compressors beat the estimate's by about this.
  const auto compressed = [&](Range range) { return estimate(range) * 3 / 4; };
  const std::vector<FoundPart> parts =
      depth < kMaxPartDepth ? find_parts(FileView::of(content), transforms) : std::vector<FoundPart>();
  if (parts.empty()) return compressed({0, content.size()});

  const Counterparts counterparts(find_parts(FileView::of(old), transforms));
  const std::vector<const FoundPart*> pairs = counterparts.of(parts);
  size_t total = 0;
  uint64_t reached = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    const FoundPart& part = parts[i];
    const PartBytes before = pairs[i] != nullptr ? PartBytes{slice(old, pairs[i]->range), pairs[i]->hint} : PartBytes();
    std::optional<OpenPart> inner = open_part(*part.transform, {slice(content, part.range), part.hint}, before,
                                              estimate(part.range), transforms, depth);
    if (!inner) continue;
    if (!outer.sizes.try_to_add(inner->sizes)) break;
    inner->range = part.range;
    if (inner->opened.uses_old) inner->old = pairs[i]->range;
    total += compressed({reached, part.range.begin}) + inner->estimate;
    reached = part.range.end;
    outer.opened.cost += inner->opened.cost;
    outer.inner.push_back(std::move(*inner));
  }
  return total + compressed({reached, content.size()});
}

std::optional<OpenPart> try_to_open(const Transform& transform, const PartBytes& part, const PartBytes& old) try {
  std::optional<Opened> opened = transform.open(part, old);
  if (!opened || opened->content.size() > kMaxContentSize) return std::nullopt;
  OpenPart result{.transform = &transform, .opened = std::move(*opened)};
  result.opened.uses_old = result.opened.uses_old && !old.bytes.empty();
  if (result.opened.uses_old && transform.open_old != nullptr) {
    result.old_content = transform.open_old(result.opened.recipe, old.bytes, kMaxContentSize);
  }
  return result;
} catch (const Error&) {
  return old.bytes.empty() ? std::nullopt : try_to_open(transform, part, {});  // the fault may be the old part's
}

size_t count_differing(ByteView bytes, ByteView others) {
  size_t count = 0;
  for (size_t at = 0; (at += common_prefix(bytes.substr(at), others.substr(at))) < bytes.size(); ++at) ++count;
  return count;
}

}  // namespace

OpenSizes::OpenSizes(size_t depth, size_t content, size_t old_content) {
  sizes_.at(2 * depth) = content;
  sizes_.at(2 * depth + 1) = old_content;
}

bool OpenSizes::try_to_add(const OpenSizes& more) {
  auto sums = sizes_;
  for (size_t i = 0; i < sums.size(); ++i) sums[i] += more.sizes_[i];
  if (std::ranges::max(sums) > kMaxContentSize) return false;
  sizes_ = sums;
  return true;
}

size_t estimate_plain(ByteView targets, Range stretch, ByteView bases, std::span<const Copy> copies) {
  Bytes literals;
  size_t cost = kCopyCost;
  auto reached = static_cast<size_t>(stretch.begin);
  const auto end = static_cast<size_t>(stretch.end);
  for (auto copy = std::ranges::upper_bound(copies, reached, {}, &Copy::target_end);
       copy != copies.end() && copy->target < end; ++copy) {
    const size_t from = std::max(reached, copy->target);
    literals += targets.substr(reached, from - reached);
    reached = std::min(end, copy->target_end());
    cost += kCopyCost;
    cost += count_differing(targets.substr(from, reached - from), bases.substr(copy->base + (from - copy->target)));
  }
  literals += targets.substr(reached, end - reached);
  return cost + encode_chunk(literals, 1).size();
}

std::optional<OpenPart> open_part(const Transform& transform, const PartBytes& part, const PartBytes& old, size_t plain,
                                  Transforms transforms, size_t depth) {
  if (plain < std::max(kLeastPlainSize, part.bytes.size() / kLeastPlainShare)) return std::nullopt;
  std::optional<OpenPart> result = try_to_open(transform, part, old);
  if (!result) return result;
  result->sizes = OpenSizes(depth, result->opened.content.size(), result->old_content.size());
  const size_t recipe = encode_chunk(result->opened.recipe, 1).size();
  // Without an old content to compare with, only the finished delta can tell.
  const bool unknown = result->opened.uses_old && transform.open_old == nullptr;
  const size_t content = open_inner(*result, transforms, depth + 1);
  result->estimate = recipe + (unknown ? std::min(content, plain / 2) : content);
  return result->estimate < plain ? std::move(result) : std::nullopt;
}

bool drop_unfaithful(std::vector<OpenPart>& parts, ByteView bytes, ByteView old) {
  size_t dropped = std::erase_if(parts, [&](const OpenPart& part) {
    try {
      const ByteView wanted = slice(bytes, part.range);
      return part.transform->close(part.opened.recipe, part.opened.content, slice(old, part.old), wanted.size()) !=
             wanted;
    } catch (const Error&) {
      return true;
    }
  });
  for (OpenPart& part : parts) dropped += drop_unfaithful(part.inner, part.opened.content, part.old_content) ? 1 : 0;
  return dropped > 0;
}

}  // namespace sprout
