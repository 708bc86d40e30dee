#include "core/codec/deflate/recipe.hpp"

#include "core/codec/deflate/predictor.hpp"
#include "core/codec/deflate/usual_header.hpp"
#include "core/codec/deflate/writer.hpp"
#include "core/codec/range_coder.hpp"

namespace sprout::deflate {
namespace {

constexpr size_t kMaxBlockTokens = 1 << 24;
// A trial of some settings ends after so many wrong tokens, and one more for each so many tokens.
constexpr uint64_t kTrialMisses = 24;
constexpr uint64_t kTokensPerMiss = 2000;

// What a recipe starts with.
struct Start {
  Settings settings;
  uint32_t skipped_bits = 0;
  size_t window_size = 0;
};

Start code_start(RangeCoder& coder, Start start) {
  start.settings.level = static_cast<uint8_t>(coder.bits(start.settings.level, 4));
  start.settings.filtered = coder.bits(start.settings.filtered ? 1 : 0, 1) != 0;
  start.settings.hash_bits = static_cast<uint8_t>(1 + coder.bits(start.settings.hash_bits - 1U, 4));
  start.settings.window_bits = static_cast<uint8_t>(8 + coder.bits(start.settings.window_bits - 8U, 3));
  start.skipped_bits = coder.bits(start.skipped_bits, 3);
  NumberOdds odds;
  start.window_size = coder.number(static_cast<uint32_t>(start.window_size), odds);
  return start;
}

// Writes or reads the blocks of one recipe.
class BlockCoder {
 public:
  BlockCoder(RangeCoder& coder, ByteView content, const Start& start)
      : coder_(coder), content_(content), predictor_(content, start.settings), at_(start.window_size) {
    require(at_ <= content.size());
    for (auto& row : foretold_) row.fill({65400, 0});
  }

  void give_up_early() { on_trial_ = true; }
  bool gave_up() const { return on_trial_ && misses_ > kTrialMisses + tokens_ / kTokensPerMiss; }
  size_t position() const { return at_; }
  uint64_t misses() const { return misses_; }
  uint64_t cost() const { return (8 * content_.size() + 45 * tokens_ + 4 * predictor_.steps()) / 1000 + 40; }

  bool code_more(bool more) { return coder_.flag(more, more_); }

  // When reading, `given` is empty.
  Block code(const Block& given) {
    const size_t start = at_;
    Block block;
    const uint32_t kind = coder_.symbol(static_cast<uint32_t>(given.kind), kind_);
    require(kind < 3);
    block.kind = static_cast<Block::Kind>(kind);
    block.last = coder_.flag(given.last, last_);
    if (block.kind == Block::Kind::stored) {
      const size_t size = code_count(given.size, last_counts_[0]);
      require(size <= UINT16_MAX && size <= content_.size() - at_);
      at_ += size;
    } else {
      block.tokens = code_tokens(given);
    }
    block.size = at_ - start;
    if (block.kind == Block::Kind::dynamic && !gave_up()) {
      block.header = code_header(given.header, usual_header(block.tokens, content_.substr(start)));
    }
    return block;
  }

 private:
  size_t code_count(size_t count, size_t& last) {
    if (!coder_.flag(count == last, same_count_)) last = coder_.number(static_cast<uint32_t>(count), count_);
    return last;
  }

  std::vector<Token> code_tokens(const Block& given) {
    const bool to_end = coder_.flag(given.size > 0 && at_ + given.size == content_.size(), to_end_);
    const size_t count = to_end ? SIZE_MAX : code_count(given.tokens.size(), last_counts_[1]);
    std::vector<Token> tokens;
    while (tokens.size() < count && at_ < content_.size() && !gave_up()) {
      require(tokens.size() < kMaxBlockTokens);
      const Token token = code_token(coder_.is_reading() ? Token() : given.tokens[tokens.size()]);
      predictor_.accept(at_, token);
      at_ += token.length;
      tokens.push_back(token);
    }
    return tokens;
  }

  Token code_token(Token token) {
    const Token guess = predictor_.predict(at_);
    const size_t longest = predictor_.longest();
    const size_t sort = longest < 7 ? longest : longest < 12 ? 7 : longest < kMaxMatch ? 8 : 9;
    const size_t remote = guess.is_match() ? 1 + static_cast<size_t>(std::bit_width(guess.distance)) / 4 : 0;
    ++tokens_;
    missed_ = !coder_.flag(token == guess, foretold_[sort][2 * remote + (missed_ ? 1 : 0)]);
    if (!missed_) return guess;
    ++misses_;
    if (guess.is_match() && !coder_.flag(token.is_match(), still_match_[sort])) return {};
    const bool within = longest >= kMinMatch && coder_.flag(token.length <= longest, within_[remote > 0 ? 1 : 0]);
    NumberOdds& odds = lengths_[within ? sort : 0][remote > 0 ? 1 : 0];
    const size_t length = within ? longest - coder_.number(static_cast<uint32_t>(longest - token.length), odds)
                                 : kMinMatch + coder_.number(static_cast<uint32_t>(token.length - kMinMatch), odds);
    require(length >= kMinMatch && length <= std::min(kMaxMatch, content_.size() - at_));
    return {static_cast<uint16_t>(length), code_distance(token, length, length == guess.length)};
  }

  uint16_t code_distance(Token token, size_t length, bool as_long) {
    const std::optional<uint32_t> known = coder_.is_reading() ? std::nullopt : predictor_.rank_of(at_, token);
    const uint32_t rank = coder_.number(known ? *known + 1 : 0, ranks_[as_long ? 1 : 0]);
    if (rank == 0) return static_cast<uint16_t>(1 + coder_.bits(token.distance - 1U, 15));
    if (known) return token.distance;
    const uint16_t distance = predictor_.distance_at_rank(at_, length, rank - 1).value_or(0);
    require(distance != 0);
    return distance;
  }

  Header code_header(const Header& given, Header usual) {
    if (coder_.flag(given == usual, usual_)) return usual;
    Header header;
    header.literal_codes = 257 + coder_.bits(given.literal_codes - 257, 5);
    header.distance_codes = 1 + coder_.bits(given.distance_codes - 1, 5);
    header.run_lengths = given.run_lengths;
    header.run_lengths.resize(4 + coder_.bits(static_cast<uint32_t>(given.run_lengths.size() - 4), 4));
    for (uint8_t& length : header.run_lengths) length = static_cast<uint8_t>(coder_.bits(length, 3));
    const CodeLengths likely = usual.lengths();
    for (size_t count = 0; count < header.literal_codes + header.distance_codes;) {
      Symbol run = coder_.is_reading() ? Symbol() : given.runs[header.runs.size()];
      const uint32_t guess = count < likely.size() ? likely[count] : 0;
      const bool fits = coder_.flag(run.code == guess, likely_length_[guess == 0 ? 0 : 1]);
      run.code = fits ? guess : coder_.symbol(run.code, runs_[guess == 0 ? 0 : 1]);
      require(run.code < Header::kOrder.size());
      run.extra = coder_.bits(run.extra, static_cast<int>(Header::extra_bits(run.code)));
      header.runs.push_back(run);
      count += Header::size_of(run);
    }
    return header;
  }

  static constexpr size_t kSorts = 10;

  RangeCoder& coder_;
  ByteView content_;
  Predictor predictor_;
  size_t at_;
  bool on_trial_ = false;
  bool missed_ = false;
  uint64_t tokens_ = 0;
  uint64_t misses_ = 0;
  std::array<size_t, 2> last_counts_{};
  Odds more_, last_, to_end_, same_count_, usual_;
  SymbolOdds<2> kind_;
  NumberOdds count_;
  std::array<std::array<Odds, 12>, kSorts> foretold_;
  std::array<Odds, kSorts> still_match_;
  std::array<Odds, 2> within_, likely_length_;
  std::array<std::array<NumberOdds, 2>, kSorts> lengths_;
  std::array<NumberOdds, 2> ranks_;
  std::array<SymbolOdds<5>, 2> runs_;
};

// The settings that the tokens leave possible, the most usual first.
std::vector<Settings> likely_settings(std::span<const Block> blocks) {
  size_t farthest = 0;
  size_t shortest = kMaxMatch;
  for (const Block& block : blocks) {
    for (const Token token : block.tokens) {
      farthest = std::max<size_t>(farthest, token.distance);
      if (token.is_match()) shortest = std::min<size_t>(shortest, token.length);
    }
  }
  if (farthest <= 1) return {{farthest == 0 ? uint8_t{0} : Settings::kRunsOnly}};
  const auto window_bits = static_cast<uint8_t>(std::clamp<size_t>(std::bit_width(farthest + 261), 9, 15));
  std::vector<Settings> all;
  for (const uint8_t level : std::array<uint8_t, 9>{9, 6, 7, 8, 5, 4, 3, 2, 1}) {
    for (const uint8_t hash_bits : std::array<uint8_t, 2>{15, 16}) {
      all.push_back({level, shortest > 5 && level >= 4, hash_bits, window_bits});
    }
  }
  return all;
}

struct Attempt {
  Bytes recipe;  // empty if it gave up
  size_t reached = 0;
  uint64_t misses = 0;
  uint64_t cost = 0;
};

Attempt attempt(std::span<const Block> blocks, ByteView content, const Start& start, bool on_trial) {
  RangeCoder coder;
  BlockCoder block_coder(coder, content, code_start(coder, start));
  if (on_trial) block_coder.give_up_early();
  for (const Block& block : blocks) {
    block_coder.code_more(true);
    block_coder.code(block);
    if (block_coder.gave_up()) return {{}, block_coder.position()};
  }
  block_coder.code_more(false);
  return {coder.finish(), SIZE_MAX, block_coder.misses(), block_coder.cost()};
}

}  // namespace

Inflated inflate_with_recipe(Reader reader) {
  Start start{.skipped_bits = static_cast<uint32_t>(reader.bits_read()), .window_size = reader.content().size()};
  std::vector<Block> blocks;
  while (!reader.done()) blocks.push_back(reader.next());
  Bytes content = reader.take_content();

  const std::vector<Settings> candidates = likely_settings(blocks);
  Settings best_settings = candidates.front();
  Attempt best;
  size_t effort = 0;
  for (const Settings& settings : candidates) {
    start.settings = settings;
    Attempt tried = attempt(blocks, content, start, true);
    effort += std::min(tried.reached, content.size());
    if (std::pair(tried.reached, best.misses) > std::pair(best.reached, tried.misses)) {
      best = std::move(tried);
      best_settings = settings;
    }
    // Each miss costs about three bytes.
    if (best.reached == SIZE_MAX && best.misses <= 1 + content.size() / 20'000) break;
    if (effort > 3 * content.size() + 1'000'000) break;
  }
  start.settings = best_settings;
  if (best.reached != SIZE_MAX) best = attempt(blocks, content, start, false);
  return {std::move(content), std::move(best.recipe), best.cost};
}

Bytes deflate_by_recipe(ByteView recipe, ByteView content, size_t room) {
  RangeCoder coder(recipe);
  const Start start = code_start(coder, {});
  BlockCoder block_coder(coder, content, start);
  Writer writer(start.skipped_bits);
  for (size_t count = 0; block_coder.code_more(false); ++count) {
    const ByteView rest = content.substr(block_coder.position());
    writer.write(block_coder.code({}), rest);
    require(writer.size() <= room && count <= room && count <= 16 + content.size() / 16);
  }
  return writer.finish();
}

}  // namespace sprout::deflate
