#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/bytes.hpp"
#include "core/limits.hpp"

// Whole-file and whole-folder operations, built on core/os.
namespace sprout {

enum class Umask { apply, ignore };

// Refuses a file larger than `limit`.
Bytes read_file(const std::string& path, uint64_t limit = kMaxDocumentSize);
std::optional<Bytes> read_file_if_exists(const std::string& path, uint64_t limit = kMaxDocumentSize);
// Atomic and durable: after a power cut the path holds the old bytes or the new.
void replace_file(const std::string& path, ByteView bytes, uint32_t mode = 0644, Umask umask = Umask::apply);
// The same for many bytes, which `write` gives a part at a time.
using AppendBytes = std::function<void(ByteView)>;
void replace_file_in_parts(const std::string& path, const std::function<void(const AppendBytes&)>& write);
// As replace_file, but returns false and changes nothing if the path is taken.
bool create_file(const std::string& path, ByteView bytes, uint32_t mode = 0644, Umask umask = Umask::apply);
// Makes the folder and its missing parents, durably.
void make_folders(const std::string& path);
// Removes a path and all below it, without following links.
void remove_tree(const std::string& path);

}  // namespace sprout
