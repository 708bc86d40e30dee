#include "ipc/mailbox.hpp"

#include "core/format/binary.hpp"

namespace sprout::ipc {

bool Mailbox::flush() {
  if (unsent_.empty()) return false;
  const size_t count = out_.write(unsent_);
  unsent_.erase(0, count);
  return count > 0;
}

void Mailbox::send(ByteView message) {
  unsent_ += BinaryWriter().fixed(static_cast<uint32_t>(message.size())).raw(message).view();
  if (flush()) wake_peer_();
}

std::vector<Bytes> Mailbox::receive() {
  const bool made_room = in_.read(unread_);
  if (flush() || made_room) wake_peer_();
  std::vector<Bytes> messages;
  ByteView rest = unread_;
  while (rest.size() >= sizeof(uint32_t)) {
    BinaryReader in(rest, "a message in shared memory");
    const auto size = in.fixed<uint32_t>();
    in.require(size <= kMaxMessageSize);
    if (rest.size() - sizeof size < size) break;
    messages.emplace_back(in.raw(size));
    rest = in.rest();
  }
  unread_.erase(0, unread_.size() - rest.size());
  return messages;
}

}  // namespace sprout::ipc
