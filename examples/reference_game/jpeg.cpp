#include "jpeg.hpp"

#include <cstdio>
#include <cstdlib>

// After <cstdio>, which it needs.
#include <jpeglib.h>

namespace meadow {

Picture decode_jpeg(std::string_view bytes) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct in{};
  in.err = jpeg_std_error(&errors);
  jpeg_create_decompress(&in);
  jpeg_mem_src(&in, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_read_header(&in, TRUE);
  in.out_color_space = JCS_RGB;
  jpeg_start_decompress(&in);
  Picture picture(static_cast<int>(in.output_width), static_cast<int>(in.output_height));
  for (int y = 0; y < picture.height; ++y) {
    JSAMPROW row = picture.at(0, y);
    jpeg_read_scanlines(&in, &row, 1);
  }
  jpeg_destroy_decompress(&in);
  return picture;
}

std::string encode_jpeg(const Picture& picture, Part part, int quality) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct out{};
  out.err = jpeg_std_error(&errors);
  jpeg_create_compress(&out);
  unsigned char* buffer = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&out, &buffer, &size);
  out.image_width = part.width;
  out.image_height = part.height;
  out.input_components = 3;
  out.in_color_space = JCS_RGB;
  jpeg_set_defaults(&out);
  jpeg_set_quality(&out, quality, TRUE);
  out.comp_info[0].h_samp_factor = out.comp_info[0].v_samp_factor = 1;
  out.optimize_coding = TRUE;
  jpeg_start_compress(&out, TRUE);
  for (int y = 0; y < part.height; ++y) {
    auto* row = const_cast<JSAMPROW>(picture.at(part.left, part.top + y));
    jpeg_write_scanlines(&out, &row, 1);
  }
  jpeg_finish_compress(&out);
  jpeg_destroy_compress(&out);
  std::string bytes(reinterpret_cast<const char*>(buffer), size);
  std::free(buffer);
  return bytes;
}

}  // namespace meadow
