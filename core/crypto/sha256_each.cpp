#include "core/crypto/sha256_each.hpp"

#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <algorithm>

#if defined(__x86_64__) && defined(__GNUC__)
#include <cpuid.h>
#include <immintrin.h>
#endif

// Each round of SHA-256 waits for the last, so one input leaves the processor's SHA unit idle half of the time. OpenSSL
// has no call for two at once. It still starts and ends each hash; only the whole blocks between are done here.
namespace sprout {
namespace {

struct Lane {
  SHA256_CTX context{};
  ByteView rest;
  Hash* result = nullptr;
};

#if defined(__x86_64__) && defined(__GNUC__)

// FIPS 180-4, section 4.2.2.
constexpr std::array<uint32_t, 64> kRoundConstants = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

bool has_sha_instructions() {
  unsigned features = 0;
  unsigned other = 0;
  return __get_cpuid_count(7, 0, &other, &features, &other, &other) != 0 && (features & bit_SHA) != 0;
}

// As the instructions want it. The schedule holds the last 16 words of the message.
struct Registers {
  __m128i abef, cdgh, schedule[4];
};

__m128i load(const void* from) { return _mm_loadu_si128(static_cast<const __m128i*>(from)); }

[[gnu::target("sha,sse4.1"), gnu::always_inline]] inline void four_rounds(Registers& in, const char* block,
                                                                          size_t step) {
  __m128i& words = in.schedule[step % 4];
  if (step < 4) {
    words = _mm_shuffle_epi8(load(block + 16 * step), _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203));
  } else {
    const __m128i last = in.schedule[(step + 3) % 4];
    words = _mm_sha256msg1_epu32(words, in.schedule[(step + 1) % 4]);
    words = _mm_sha256msg2_epu32(_mm_add_epi32(words, _mm_alignr_epi8(last, in.schedule[(step + 2) % 4], 4)), last);
  }
  const __m128i sums = _mm_add_epi32(words, load(&kRoundConstants[4 * step]));
  in.cdgh = _mm_sha256rnds2_epu32(in.cdgh, in.abef, sums);
  in.abef = _mm_sha256rnds2_epu32(in.abef, in.cdgh, _mm_shuffle_epi32(sums, 0x0e));
}

Registers registers_of(const Lane& lane) {
  const SHA_LONG* h = lane.context.h;
  return {load(std::array{h[5], h[4], h[1], h[0]}.data()), load(std::array{h[7], h[6], h[3], h[2]}.data()), {}};
}

void advance(Lane& lane, const Registers& state, size_t size) {
  std::array<SHA_LONG, 8> words{};
  std::memcpy(words.data(), &state, sizeof words);
  std::ranges::copy(std::array{words[3], words[2], words[7], words[6], words[1], words[0], words[5], words[4]},
                    lane.context.h);
  const uint64_t bits = (uint64_t{lane.context.Nh} << 32 | lane.context.Nl) + uint64_t{size} * 8;
  lane.context.Nl = static_cast<SHA_LONG>(bits);
  lane.context.Nh = static_cast<SHA_LONG>(bits >> 32);
  lane.rest.remove_prefix(size);
}

// Takes as many whole blocks as both have.
[[gnu::target("sha,sse4.1")]] void hash_together(Lane& first, Lane& second) {
  static const bool able = has_sha_instructions();
  if (!able) return;
  const size_t size = std::min(first.rest.size(), second.rest.size()) / SHA256_CBLOCK * SHA256_CBLOCK;
  Registers one = registers_of(first);
  Registers two = registers_of(second);
  for (size_t at = 0; at < size; at += SHA256_CBLOCK) {
    const Registers one_before = one;
    const Registers two_before = two;
#pragma GCC unroll 16
    for (size_t step = 0; step < 16; ++step) {
      four_rounds(one, first.rest.data() + at, step);
      four_rounds(two, second.rest.data() + at, step);
    }
    one = {_mm_add_epi32(one.abef, one_before.abef), _mm_add_epi32(one.cdgh, one_before.cdgh), {}};
    two = {_mm_add_epi32(two.abef, two_before.abef), _mm_add_epi32(two.cdgh, two_before.cdgh), {}};
  }
  advance(first, one, size);
  advance(second, two, size);
}

#else

void hash_together(Lane& /*first*/, Lane& /*second*/) {}

#endif

void finish(Lane& lane) {
  SHA256_Update(&lane.context, lane.rest.data(), lane.rest.size());
  SHA256_Final(reinterpret_cast<unsigned char*>(lane.result->bytes.data()), &lane.context);
}

}  // namespace

std::vector<Hash> sha256_each(std::span<const ByteView> inputs) {
  std::vector<Hash> hashes(inputs.size());
  Lane longer;
  for (size_t i = 0; i < inputs.size(); ++i) {
    Lane next{.rest = inputs[i], .result = &hashes[i]};
    SHA256_Init(&next.context);
    if (i > 0) hash_together(longer, next);
    if (i == 0 || next.rest.size() > longer.rest.size()) std::swap(longer, next);
    if (i > 0) finish(next);
  }
  if (!inputs.empty()) finish(longer);
  return hashes;
}

}  // namespace sprout
