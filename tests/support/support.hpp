#pragma once

#include <gmock/gmock.h>

#include <string>

#include "core/bytes.hpp"
#include "core/error.hpp"

namespace sprout::test {

// A new folder, removed with the object.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const;
  // Writes a file, making its folders, and returns its path.
  std::string write(std::string_view name, ByteView bytes) const;

 private:
  std::string path_;
};

// Bytes that do not compress, the same for the same seed.
Bytes noise(size_t size, uint64_t seed);

// Matches a callable that throws this kind of Error with this text in its message.
inline auto fails(Fault fault, const std::string& text = "") {
  return testing::Throws<Error>(testing::AllOf(testing::Property(&Error::fault, fault),
                                               testing::Property(&Error::what, testing::HasSubstr(text))));
}

}  // namespace sprout::test
