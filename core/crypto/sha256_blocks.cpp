#include "core/crypto/sha256_blocks.hpp"

#if defined(__x86_64__) && defined(__GNUC__)
#include <cpuid.h>
#include <immintrin.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace sprout {
namespace {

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

Registers registers_of(const Sha256Lane& lane) {
  const auto& h = lane.state;
  return {load(std::array{h[5], h[4], h[1], h[0]}.data()), load(std::array{h[7], h[6], h[3], h[2]}.data()), {}};
}

void store(const Registers& registers, const Sha256Lane& lane) {
  std::array<uint32_t, 8> words{};
  std::memcpy(words.data(), &registers, sizeof words);
  std::ranges::copy(std::array{words[3], words[2], words[7], words[6], words[1], words[0], words[5], words[4]},
                    lane.state.begin());
}

// Each round waits for the last, so one input leaves the processor's SHA unit idle half of the time.
[[gnu::target("sha,sse4.1")]] void compress_two(std::span<const Sha256Lane> lanes, size_t blocks) {
  Registers one = registers_of(lanes[0]);
  Registers two = registers_of(lanes[1]);
  for (size_t at = 0; at < blocks * kSha256Block; at += kSha256Block) {
    const Registers one_before = one;
    const Registers two_before = two;
#pragma GCC unroll 16
    for (size_t step = 0; step < 16; ++step) {
      four_rounds(one, lanes[0].blocks + at, step);
      four_rounds(two, lanes[1].blocks + at, step);
    }
    one = {_mm_add_epi32(one.abef, one_before.abef), _mm_add_epi32(one.cdgh, one_before.cdgh), {}};
    two = {_mm_add_epi32(two.abef, two_before.abef), _mm_add_epi32(two.cdgh, two_before.cdgh), {}};
  }
  store(one, lanes[0]);
  store(two, lanes[1]);
}

constexpr size_t kWide = 16;
using Words [[gnu::vector_size(kWide * sizeof(uint32_t))]] = uint32_t;  // one of each lane

#define SPROUT_WIDE gnu::target("avx512f,avx512bw")

template <int Bits>
[[SPROUT_WIDE, gnu::always_inline]] inline Words rotate(Words x) {
  return x >> Bits | x << (32 - Bits);
}

// `Table` holds the result for each value of three bits.
template <int Table>
[[SPROUT_WIDE, gnu::always_inline]] inline Words combine(Words x, Words y, Words z) {
  return Words(_mm512_ternarylogic_epi32(__m512i(x), __m512i(y), __m512i(z), Table));
}
constexpr int kXor = 0x96;
constexpr int kChoose = 0xca;
constexpr int kMajority = 0xe8;

// Keeps the compiler from adding up in an order that makes each round wait longer for the last.
[[SPROUT_WIDE, gnu::always_inline]] inline Words settled(Words x) {
  asm("" : "+v"(x));
  return x;
}

// From a block for each lane to a vector for each word. Interleaving the halves four times transposes them.
[[SPROUT_WIDE, gnu::always_inline]] inline void load_words(const std::array<const char*, kWide>& next, size_t at,
                                                           Words (&words)[kWide]) {
  const __m512i big_endian = _mm512_set4_epi32(0x0c0d0e0f, 0x08090a0b, 0x04050607, 0x00010203);
#pragma GCC unroll 16
  for (size_t i = 0; i < kWide; ++i)
    words[i] = Words(_mm512_shuffle_epi8(_mm512_loadu_si512(next[i] + at), big_endian));
#pragma GCC unroll 4
  for (int pass = 0; pass < 4; ++pass) {
    Words mixed[kWide];
#pragma GCC unroll 8
    for (size_t i = 0; i < kWide / 2; ++i) {
      const Words x = words[i];
      const Words y = words[i + kWide / 2];
      mixed[2 * i] = __builtin_shufflevector(x, y, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
      mixed[2 * i + 1] = __builtin_shufflevector(x, y, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < kWide; ++i) words[i] = mixed[i];
  }
}

// FIPS 180-4, section 6.2.2. The names move along `state`, so that its values need not.
[[SPROUT_WIDE, gnu::always_inline]] inline void wide_round(Words (&state)[8], Words (&schedule)[kWide], size_t round) {
  Words& word = schedule[round % 16];
  if (round >= 16) {
    const Words far = schedule[(round - 15) % 16];
    const Words near = schedule[(round - 2) % 16];
    word += combine<kXor>(rotate<7>(far), rotate<18>(far), far >> 3) + schedule[(round - 7) % 16] +
            combine<kXor>(rotate<17>(near), rotate<19>(near), near >> 10);
  }
  const auto named = [&](size_t letter) -> Words& { return state[(letter - round) % 8]; };
  const Words a = named(0);
  const Words e = named(4);
  const Words earliest = settled(named(7) + word + kRoundConstants[round]);
  const Words early = settled(earliest + combine<kChoose>(e, named(5), named(6)));
  const Words of_e = combine<kXor>(rotate<6>(e), rotate<11>(e), rotate<25>(e));
  const Words of_a = combine<kXor>(rotate<2>(a), rotate<13>(a), rotate<22>(a));
  named(3) = settled(named(3) + early) + of_e;
  named(7) = settled(settled(early + combine<kMajority>(a, named(1), named(2))) + of_e) + of_a;
}

[[SPROUT_WIDE]] void compress_sixteen(std::span<const Sha256Lane> lanes, size_t blocks) {
  std::array<const char*, kWide> next{};
  Words state[8];
  for (size_t i = 0; i < kWide; ++i) {
    const Sha256Lane& lane = lanes[i < lanes.size() ? i : 0];
    next[i] = lane.blocks;
    for (size_t k = 0; k < 8; ++k) state[k][i] = lane.state[k];
  }
  for (size_t at = 0; at < blocks * kSha256Block; at += kSha256Block) {
    Words schedule[kWide];
    load_words(next, at, schedule);
    Words work[8] = {state[0], state[1], state[2], state[3], state[4], state[5], state[6], state[7]};
#pragma GCC unroll 64
    for (size_t round = 0; round < 64; ++round) wide_round(work, schedule, round);
#pragma GCC unroll 8
    for (size_t k = 0; k < 8; ++k) state[k] += work[k];
  }
  for (size_t i = 0; i < lanes.size(); ++i) {
    for (size_t k = 0; k < 8; ++k) lanes[i].state[k] = state[k][i];
  }
}

}  // namespace

std::vector<Sha256Kernel> sha256_kernels() {
  std::vector<Sha256Kernel> kernels;
  if (__builtin_cpu_supports("avx512bw")) kernels.push_back({10, kWide, &compress_sixteen});
  if (has_sha_instructions()) kernels.push_back({2, 2, &compress_two});
  return kernels;
}

}  // namespace sprout

#else

std::vector<sprout::Sha256Kernel> sprout::sha256_kernels() { return {}; }

#endif
