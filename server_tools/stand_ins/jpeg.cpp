#include "server_tools/stand_ins/jpeg.hpp"

#include <cstdio>  // jpeglib.h needs it first

#include <jpeglib.h>

#include <jerror.h>

#include "core/error.hpp"

namespace sprout::ops {
namespace {

constexpr int kQuality = 60;
constexpr long kMaxMemory = 500'000'000;  // a progressive file is held whole while it is decoded

[[noreturn]] void on_error(j_common_ptr jpeg) {
  std::array<char, JMSG_LENGTH_MAX> cause{};
  jpeg->err->format_message(jpeg, cause.data());
  if (jpeg->err->msg_code == JERR_NO_BACKING_STORE)
    fail(Fault::invalid, "it is too large for a progressive JPEG image");
  fail(Fault::invalid, "it is a damaged JPEG image ({})", cause.data());
}

// The library only warns when it has to make pixels up.
void on_message(j_common_ptr jpeg, int /*level*/) {
  const int code = jpeg->err->msg_code;
  if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC) {
    on_error(jpeg);
  }
}

template <class State>
struct Codec : State {
  Codec() : State{} {
    this->err = jpeg_std_error(&errors);
    errors.error_exit = on_error;
    errors.emit_message = on_message;
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<State*>(this))); }

  jpeg_error_mgr errors{};
};

// Collects what the library writes.
struct Output : jpeg_destination_mgr {
  Output() : jpeg_destination_mgr{} {
    init_destination = [](j_compress_ptr jpeg) { static_cast<Output*>(jpeg->dest)->grow(); };
    empty_output_buffer = [](j_compress_ptr jpeg) { return static_cast<Output*>(jpeg->dest)->grow(); };
    term_destination = [](j_compress_ptr jpeg) {
      Bytes& written = static_cast<Output*>(jpeg->dest)->bytes;
      written.resize(written.size() - jpeg->dest->free_in_buffer);
    };
  }

  boolean grow() {
    const size_t used = bytes.size();
    free_in_buffer = used + 4096;
    bytes.resize(used + free_in_buffer);
    next_output_byte = reinterpret_cast<JOCTET*>(&bytes[used]);
    return TRUE;
  }

  Bytes bytes;
};

Image read_shrunk(jpeg_decompress_struct& in, ImageSize reduced) {
  // The decoder skips the detail that would be averaged away.
  in.scale_denom = 8;
  while (in.image_width / in.scale_denom < reduced.width || in.image_height / in.scale_denom < reduced.height) {
    in.scale_denom /= 2;
  }
  in.out_color_space = JCS_EXT_RGBA;
  jpeg_start_decompress(&in);
  Shrinker shrinker({in.output_width, in.output_height}, reduced);
  std::vector<Pixel> row(in.output_width);
  auto* samples = reinterpret_cast<JSAMPROW>(row.data());
  for (uint32_t y = 0; y < in.output_height; ++y) {
    jpeg_read_scanlines(&in, &samples, 1);
    shrinker.add(row, y);
  }
  return shrinker.finish();
}

Bytes write_jpeg(const Image& image, ImageSize size, J_COLOR_SPACE colours) {
  Output output;
  Codec<jpeg_compress_struct> out;
  jpeg_create_compress(&out);
  out.dest = &output;
  out.image_width = size.width;
  out.image_height = size.height;
  out.input_components = sizeof(Pixel);
  out.in_color_space = JCS_EXT_RGBA;
  jpeg_set_defaults(&out);
  jpeg_set_colorspace(&out, colours);
  jpeg_set_quality(&out, size == image.size ? kQuality : kQuality / 2, TRUE);
  out.optimize_coding = TRUE;
  jpeg_start_compress(&out, TRUE);
  std::vector<Pixel> row(size.width);
  auto* samples = reinterpret_cast<JSAMPROW>(row.data());
  for (uint32_t y = 0; y < size.height; ++y) {
    stretch_row(image, size, y, row);
    jpeg_write_scanlines(&out, &samples, 1);
  }
  jpeg_finish_compress(&out);
  return std::move(output.bytes);
}

ImageSize read_header(jpeg_decompress_struct& in, ByteView file) {
  jpeg_create_decompress(&in);
  in.mem->max_memory_to_use = kMaxMemory;
  jpeg_mem_src(&in, reinterpret_cast<const unsigned char*>(file.data()), static_cast<unsigned long>(file.size()));
  jpeg_read_header(&in, TRUE);
  if (in.out_color_space == JCS_CMYK) fail(Fault::invalid, "it is a CMYK image, not RGB or grey");
  const ImageSize size{in.image_width, in.image_height};
  check_image_size(size);
  return size;
}

}  // namespace

Image decode_jpeg(ByteView file, ImageSize at_most) {
  Codec<jpeg_decompress_struct> in;
  return read_shrunk(in, read_header(in, file).within(at_most));
}

Bytes encode_jpeg(const Image& image) { return write_jpeg(image, image.size, JCS_YCbCr); }

Bytes jpeg_stand_in(ByteView file, const StandInRule& rule) {
  Codec<jpeg_decompress_struct> in;
  const ImageSize size = read_header(in, file);
  const Image image = read_shrunk(in, reduced_size(size, rule.pixels));
  return write_jpeg(image, rule.kind == StandInRule::Kind::smaller_image ? image.size : size,
                    in.jpeg_color_space == JCS_GRAYSCALE ? JCS_GRAYSCALE : JCS_YCbCr);
}

}  // namespace sprout::ops
