#include "server_tools/stand_ins/palette.hpp"

#include <algorithm>
#include <numeric>

namespace sprout::ops {
namespace {

constexpr size_t kMaxColours = 16;
constexpr double kGoodEnough = 50;  // squared error for each pixel, over all channels

struct Sample {
  Pixel pixel;
  uint32_t position;
};

// Samples that share one colour of the palette.
struct Box {
  std::span<Sample> samples;
  Pixel mean{};
  size_t widest = 0;  // the channel that varies most
  double cut = 0;     // its mean
  double error = 0;
};

Box make_box(std::span<Sample> samples) {
  std::array<uint64_t, 4> sums{};
  std::array<uint64_t, 4> squares{};
  for (const Sample& sample : samples) {
    for (size_t c = 0; c < sums.size(); ++c) {
      sums[c] += sample.pixel[c];
      squares[c] += uint64_t{sample.pixel[c]} * sample.pixel[c];
    }
  }
  Box box{samples};
  const auto count = static_cast<double>(samples.size());
  std::array<double, 4> errors{};
  for (size_t c = 0; c < sums.size(); ++c) {
    const auto sum = static_cast<double>(sums[c]);
    box.mean[c] = static_cast<uint8_t>((sums[c] + samples.size() / 2) / samples.size());
    errors[c] = static_cast<double>(squares[c]) - sum * (sum / count);
  }
  box.widest = static_cast<size_t>(std::ranges::max_element(errors) - errors.begin());
  box.cut = static_cast<double>(sums[box.widest]) / count;
  box.error = std::accumulate(errors.begin(), errors.end(), 0.0);
  return box;
}

// Moves the samples that pass `test` out of `rest`, into a box of their own.
template <class Test>
void split_off(std::span<Sample>& rest, std::vector<Box>& boxes, const Test& test) {
  const auto count = static_cast<size_t>(std::partition(rest.begin(), rest.end(), test) - rest.begin());
  if (count > 0) boxes.push_back(make_box(rest.first(count)));
  rest = rest.subspan(count);
}

std::vector<Box> cut_boxes(std::span<Sample> samples) {
  const double allowed_error = kGoodEnough * static_cast<double>(samples.size());
  std::vector<Box> boxes;
  split_off(samples, boxes, [](const Sample& sample) { return sample.pixel[kAlpha] == 0; });
  split_off(samples, boxes, [](const Sample& sample) { return sample.pixel[kAlpha] == 255; });
  if (!samples.empty()) boxes.push_back(make_box(samples));
  const auto add_error = [](double total, const Box& box) { return total + box.error; };
  while (boxes.size() < kMaxColours && std::accumulate(boxes.begin(), boxes.end(), 0.0, add_error) > allowed_error) {
    const auto worst = std::ranges::max_element(boxes, {}, &Box::error);
    Box box = *worst;
    boxes.erase(worst);
    split_off(box.samples, boxes, [&](const Sample& sample) { return sample.pixel[box.widest] < box.cut; });
    boxes.push_back(make_box(box.samples));
  }
  return boxes;
}

}  // namespace

PaletteImage reduce_colours(const Image& image) {
  std::vector<Sample> samples;
  samples.reserve(image.pixels.size());
  for (const Pixel& pixel : image.pixels) samples.push_back({pixel, static_cast<uint32_t>(samples.size())});
  PaletteImage result{.indexes = std::vector<uint8_t>(samples.size())};
  for (const Box& box : cut_boxes(samples)) {
    for (const Sample& sample : box.samples) {
      result.indexes[sample.position] = static_cast<uint8_t>(result.colours.size());
    }
    result.colours.push_back(box.mean);
  }
  return result;
}

}  // namespace sprout::ops
