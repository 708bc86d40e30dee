#include "server_tools/stand_ins/ogg.hpp"

#define OV_EXCLUDE_STATIC_CALLBACKS
#include <vorbis/vorbisenc.h>
#include <vorbis/vorbisfile.h>

#include <algorithm>
#include <charconv>

#include "core/path.hpp"
#include "server_tools/stand_ins/sound.hpp"

namespace sprout::ops {
namespace {

constexpr float kQuality = -0.1F;  // the lowest
constexpr int kBlockFrames = 4096;

class Decoder {
 public:
  explicit Decoder(ByteView file) : file_(file) {
    const ov_callbacks callbacks{read, seek, nullptr, [](void* self) { return static_cast<long>(of(self).at_); }};
    const int problem = ov_open_callbacks(this, &vorbis_, nullptr, 0, callbacks);
    if (problem != 0) fail(Fault::invalid, "it is damaged, or holds something other than Vorbis, such as Opus");
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { ov_clear(&vorbis_); }

  SoundShape shape() {
    if (ov_streams(&vorbis_) != 1) fail(Fault::invalid, "it is a chain of several Ogg streams");
    const vorbis_info& info = *ov_info(&vorbis_, 0);
    return {static_cast<uint32_t>(info.channels), static_cast<uint32_t>(info.rate),
            static_cast<uint64_t>(ov_pcm_total(&vorbis_, 0))};
  }
  std::span<char*> comments() {
    const vorbis_comment& all = *ov_comment(&vorbis_, 0);
    return {all.user_comments, static_cast<size_t>(all.comments)};
  }

  void decode(const SoundConversion::Sink& sink) {
    const uint32_t channels = shape().channels;
    float** planes = nullptr;
    std::vector<float> block;
    while (const long frames = ov_read_float(&vorbis_, &planes, kBlockFrames, nullptr)) {
      if (frames < 0) fail(Fault::invalid, "it is a damaged Ogg Vorbis file");
      block.resize(static_cast<size_t>(frames) * channels);
      for (size_t i = 0; i < block.size(); ++i) block[i] = planes[i % channels][i / channels];
      sink(block);
    }
  }

 private:
  static Decoder& of(void* self) { return *static_cast<Decoder*>(self); }
  static size_t read(void* out, size_t size, size_t count, void* self) {
    const size_t copied = of(self).file_.copy(static_cast<char*>(out), size * count, of(self).at_);
    of(self).at_ += copied;
    errno = 0;  // the library takes any other value for a failed read
    return copied / size;
  }
  static int seek(void* self, ogg_int64_t offset, int from) {
    const auto size = static_cast<ogg_int64_t>(of(self).file_.size());
    if (from != SEEK_SET) offset += from == SEEK_END ? size : static_cast<ogg_int64_t>(of(self).at_);
    of(self).at_ = static_cast<size_t>(std::clamp<ogg_int64_t>(offset, 0, size));
    return 0;
  }

  ByteView file_;
  size_t at_ = 0;
  OggVorbis_File vorbis_{};
};

class Encoder {
 public:
  Encoder(const SoundShape& shape, const std::vector<std::string>& comments) : channels_(shape.channels) {
    vorbis_info_init(&info_);
    // The library clears `info_` when it refuses.
    if (vorbis_encode_init_vbr(&info_, shape.channels, shape.rate, kQuality) != 0) {
      fail(Fault::invalid, "Vorbis cannot hold {} channels at {} Hz", shape.channels, shape.rate);
    }
    vorbis_analysis_init(&state_, &info_);
    vorbis_block_init(&state_, &block_);
    ogg_stream_init(&stream_, 1);  // a fixed serial number, so that the same file always gives the same bytes
    vorbis_comment all{};
    for (const std::string& comment : comments) vorbis_comment_add(&all, comment.c_str());
    std::array<ogg_packet, 3> headers{};
    vorbis_analysis_headerout(&state_, &all, headers.data(), &headers[1], &headers[2]);
    vorbis_comment_clear(&all);
    for (ogg_packet& header : headers) ogg_stream_packetin(&stream_, &header);
    take_pages(ogg_stream_flush);
  }
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder() {
    ogg_stream_clear(&stream_);
    vorbis_block_clear(&block_);
    vorbis_dsp_clear(&state_);
    vorbis_info_clear(&info_);
  }

  // No samples end the stream.
  void add(std::span<const float> samples) {
    const auto frames = static_cast<int>(samples.size() / channels_);
    float** planes = vorbis_analysis_buffer(&state_, frames);
    for (size_t i = 0; i < samples.size(); ++i) planes[i % channels_][i / channels_] = samples[i];
    vorbis_analysis_wrote(&state_, frames);
    for (ogg_packet packet{}; vorbis_analysis_blockout(&state_, &block_) == 1;) {
      vorbis_analysis(&block_, &packet);
      ogg_stream_packetin(&stream_, &packet);
      take_pages(ogg_stream_pageout);
    }
  }

  Bytes finish() {
    add({});
    take_pages(ogg_stream_flush);
    return std::move(file_);
  }

 private:
  void take_pages(int (*next)(ogg_stream_state*, ogg_page*)) {
    for (ogg_page page{}; next(&stream_, &page) != 0;) {
      file_.append(page.header, page.header + page.header_len).append(page.body, page.body + page.body_len);
    }
  }

  size_t channels_;
  vorbis_info info_{};
  vorbis_dsp_state state_{};
  vorbis_block block_{};
  ogg_stream_state stream_{};
  Bytes file_;
};

// Games loop music by comments such as LOOPSTART=441000, which count frames. Cover pictures are left out.
std::vector<std::string> carried_comments(std::span<char*> comments, const SoundConversion& conversion) {
  std::vector<std::string> carried;
  for (const std::string_view comment : comments) {
    const std::string_view name = comment.substr(0, comment.find('=') + 1);
    const std::string folded = fold(name);
    if (folded == "metadata_block_picture=" || folded == "coverart=") continue;
    uint32_t frame = 0;
    const char* end = comment.data() + comment.size();
    const std::from_chars_result parsed = std::from_chars(comment.data() + name.size(), end, frame);
    const bool is_mark = folded.starts_with("loop") && folded.find("count") == std::string::npos && folded != "loop=" &&
                         parsed.ec == std::errc() && parsed.ptr == end;
    carried.push_back(is_mark ? fmt::format("{}{}", name, conversion.position(frame)) : std::string(comment));
  }
  return carried;
}

}  // namespace

Bytes ogg_stand_in(ByteView file, const StandInRule& rule) {
  Decoder decoder(file);
  const SoundConversion conversion(decoder.shape(), rule);
  const bool shared = rule.kind == StandInRule::Kind::placeholder;
  Encoder encoder(conversion.result(), carried_comments(shared ? std::span<char*>() : decoder.comments(), conversion));
  conversion.run([&](const SoundConversion::Sink& sink) { decoder.decode(sink); },
                 [&](std::span<const float> samples) { encoder.add(samples); });
  return encoder.finish();
}

}  // namespace sprout::ops
