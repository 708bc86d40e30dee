#include "core/crypto/sha256_each.hpp"

#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <algorithm>

#include "core/crypto/sha256_blocks.hpp"

// OpenSSL starts and ends each hash. Whole blocks between go through the kernels, for as long as enough inputs have
// any.
namespace sprout {
namespace {

struct Input {
  SHA256_CTX context{};
  ByteView rest;

  size_t blocks() const { return rest.size() / kSha256Block; }
};

void advance(Input& input, size_t size) {
  const uint64_t bits = (uint64_t{input.context.Nh} << 32 | input.context.Nl) + uint64_t{size} * 8;
  input.context.Nl = static_cast<SHA_LONG>(bits);
  input.context.Nh = static_cast<SHA_LONG>(bits >> 32);
  input.rest.remove_prefix(size);
}

// The longest start first, so that the last lanes end close together.
void run(const Sha256Kernel& kernel, std::span<Input> inputs) {
  if (inputs.size() < kernel.fewest) return;
  std::vector<Input*> waiting;
  for (Input& input : inputs) {
    if (input.blocks() > 0) waiting.push_back(&input);
  }
  std::ranges::sort(waiting, {}, &Input::blocks);
  std::vector<Sha256Lane> lanes;
  while (waiting.size() >= kernel.fewest) {
    const std::span<Input*> running = std::span(waiting).last(std::min(waiting.size(), kernel.most));
    const size_t blocks = std::ranges::min(running, {}, &Input::blocks)->blocks();
    lanes.clear();
    for (Input* input : running) lanes.push_back({input->context.h, input->rest.data()});
    kernel.compress(lanes, blocks);
    for (Input* input : running) advance(*input, blocks * kSha256Block);
    const auto is_done = [](const Input* input) { return input->blocks() == 0; };
    waiting.erase(std::remove_if(waiting.end() - std::ssize(running), waiting.end(), is_done), waiting.end());
  }
}

}  // namespace

std::vector<Hash> sha256_each(std::span<const ByteView> inputs) {
  static const std::vector<Sha256Kernel> kernels = sha256_kernels();
  std::vector<Input> begun(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    SHA256_Init(&begun[i].context);
    begun[i].rest = inputs[i];
  }
  for (const Sha256Kernel& kernel : kernels) run(kernel, begun);
  std::vector<Hash> hashes(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    SHA256_Update(&begun[i].context, begun[i].rest.data(), begun[i].rest.size());
    SHA256_Final(reinterpret_cast<unsigned char*>(hashes[i].bytes.data()), &begun[i].context);
  }
  return hashes;
}

}  // namespace sprout
