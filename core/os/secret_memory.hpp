#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

namespace sprout::os {

// Zeroes bytes in a way that the compiler may not drop.
void wipe(std::span<char> bytes);

// Shared memory that only this user can open. No file backs it, it is kept from swap where the system allows, and its
// name ends with its maker, however that ends.
class SecretMemory {
 public:
  // Zeroed, and wiped when it is destroyed.
  explicit SecretMemory(size_t size);
  // Another process's. Empty if the name leads to no such memory.
  static std::optional<SecretMemory> open(const std::string& name, size_t size);

  const std::string& name() const { return name_; }
  std::span<char> bytes() const { return {data_.get(), size_}; }

 private:
  SecretMemory(std::shared_ptr<char> data, size_t size) : data_(std::move(data)), size_(size) {}

  std::shared_ptr<char> data_;
  size_t size_;
  std::string name_;
};

}  // namespace sprout::os
