#include "core/codec/transform.hpp"

namespace sprout {

// Each is defined in the file of its name, as `extern const Transform kName{...}`.
extern const Transform kDeflate;
extern const Transform kPng;
extern const Transform kPcm;
extern const Transform kX86;
extern const Transform kLz4;
extern const Transform kZstd;
extern const Transform kKtx2;

Transforms all_transforms() {
  static const std::vector<const Transform*> all = {&kDeflate, &kPcm, &kX86, &kKtx2, &kZstd, &kLz4, &kPng};
  return all;
}

}  // namespace sprout
