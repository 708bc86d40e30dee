#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/bytes.hpp"

namespace boost::interprocess {
class mapped_region;
}

namespace sprout::os {

enum class Access { read, write };

// The first `size` bytes, at least one, of an open file (File::native), mapped shared. It outlives the handle.
class Mapping {
 public:
  Mapping(intptr_t file, uint64_t size, Access access);

  char* data() const { return data_; }
  ByteView view() const { return {data_, size_}; }
  // Hands changed pages to the file; File::sync then makes them durable.
  void flush() const;

 private:
  std::shared_ptr<boost::interprocess::mapped_region> region_;
  char* data_ = nullptr;
  size_t size_;
};

}  // namespace sprout::os
