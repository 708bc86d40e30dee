#pragma once

#include <sprout/loader.h>

#include <span>

#include "core/error.hpp"

// The edge of the C API, where arguments are checked and exceptions become statuses.
namespace sprout::vfs {

static_assert(static_cast<int>(Fault::invalid) == SPROUT_INVALID && static_cast<int>(Fault::absent) == SPROUT_ABSENT);

// Copies as much of the text as fits, with its terminator, and never half a character.
inline void copy_text(std::string_view text, std::span<char> out) {
  size_t size = std::min(text.size(), out.size() - 1);
  while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) --size;
  out[text.copy(out.data(), size)] = '\0';
}

inline sprout_status report(const Error& failure, sprout_error* error) {
  const auto status = static_cast<sprout_status>(failure.fault());
  if (error != nullptr) {
    error->status = status;
    copy_text(failure.what(), error->message);
  }
  return status;
}

template <class Body>
sprout_status guarded(sprout_error* error, const Body& body) noexcept {
  try {
    body();
    return SPROUT_OK;
  } catch (const std::exception& exception) {
    return report(as_error(exception), error);
  }
}

// The way back, for code that stands on the C API.
inline void throw_if_failed(const sprout_error& error) {
  if (error.status != SPROUT_OK) throw Error(static_cast<Fault>(error.status), error.message);
}

template <class... Pointers>
void require_given(Pointers... pointers) {
  if (((pointers == nullptr) || ...)) fail(Fault::invalid, "a required argument is NULL");
}

inline uint32_t checked_type(uint32_t type) {
  if (type >= SPROUT_MAX_TYPES)
    fail(Fault::invalid, "a resource type must be below {}, not {}", SPROUT_MAX_TYPES, type);
  return type;
}

}  // namespace sprout::vfs
