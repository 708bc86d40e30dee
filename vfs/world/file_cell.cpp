#include <cmath>

#include "vfs/world/cell.hpp"
#include "vfs/world/pending_load.hpp"

namespace sprout::world {
namespace {

// A level that is held is worth this much more than one that is not, so that two cells do not keep trading places.
constexpr double kIncumbency = 1.5;
constexpr double kNearlyWorthless = 1e-6;

class FileCell final : public Cell {
 public:
  FileCell(const LayerRules& rules, CellId id, const Box& box)
      : rules_(rules), id_(id), box_(box), path_(rules.path_of(id)), load_(rules.loader) {}
  ~FileCell() override {
    if (held_ && rules_.on_dropped != nullptr) rules_.on_dropped(rules_.user, id_.x, id_.y);
  }

  void plan(const Round& round, int16_t coarsest_precedence, std::vector<Upgrade>& upgrades) override {
    precedence_ = coarsest_precedence;
    granted_ = SPROUT_COARSEST;
    if (!held_) return;
    granted_ = static_cast<uint32_t>(sizes_.size() - 1);
    double most = HUGE_VAL;
    for (uint32_t level = granted_; level-- > round.frame_level;) {
      const uint64_t bytes = sizes_[level] - std::min(sizes_[level], sizes_[level + 1]);
      const double radius = rules_.detail_radius[level];
      const std::optional<Band> band = rules_.base ? Band::soon : round.course.band(box_, radius);
      // Detail that is no longer needed stays for as long as nothing else wants the room.
      if (!band && *held_ > level) return;
      const double share = rules_.base ? 1 : round.course.coverage(box_, radius);
      const double worth = rules_.importance * share * box_.area() / static_cast<double>(sizes_[level] + 1);
      most = std::min(most, worth * (*held_ <= level ? kIncumbency : 1) * (band ? 1 : kNearlyWorthless));
      upgrades.push_back({most, bytes, level, precedence(band.value_or(Band::later), worth), this});
    }
  }

  bool grant(const Upgrade& upgrade) override {
    if (upgrade.level + 1 != granted_) return false;
    // The next rung's turn is the ladder's.
    if (upgrade.level + 1 == held_) precedence_ = upgrade.precedence;
    granted_ = upgrade.level;
    return true;
  }

  void settle(const Round& round) override {
    now_ = round.now;
    if (held_ == granted_ || is_lasting(failure_)) return load_.cancel();
    const bool finer = held_ && granted_ < *held_;
    const bool may_download = !finer || *held_ > round.download_level;
    const uint32_t level = finer && may_download ? std::max(granted_, round.download_level) : granted_;
    load_.set_precedence(precedence_);
    if (load_.is_open() ? level == asked_ : now_ < retry_at_) return;
    asked_ = level;
    // A ladder also takes a finer level where only that is installed, but would hand over again the level that is held.
    const sprout_load_mode mode = !may_download     ? SPROUT_LOAD_HERE
                                  : held_ && !finer ? SPROUT_LOAD_EXACT
                                                    : SPROUT_LOAD_LADDER;
    load_.start({.path = path_.c_str(), .type = rules_.type, .precedence = precedence_, .mode = mode, .level = level},
                *this);
  }

  void rest() override { load_.cancel(); }

  void on_loaded(sprout_loaded& loaded) {
    failure_ = loaded.error.status;
    if (failure_ != SPROUT_OK) return void(retry_at_ = now_ + kRetryPause);
    sizes_.assign(loaded.level_sizes, loaded.level_sizes + loaded.level_count);
    if (std::exchange(held_, loaded.level) != loaded.level) rules_.on_loaded(rules_.user, id_.x, id_.y, &loaded);
  }

  sprout_cell describe() const override {
    if (held_) return {SPROUT_CELL_LOADED, *held_};
    if (failure_ == SPROUT_NOT_FOUND) return {SPROUT_CELL_EMPTY};
    return {is_lasting(failure_) ? SPROUT_CELL_BROKEN : SPROUT_CELL_LOADING};
  }
  const LevelSizes& sizes() const override { return sizes_; }
  uint64_t held_bytes() const override { return held_ ? sizes_[*held_] : 0; }
  uint64_t least_bytes() const override { return held_ ? sizes_.back() : 0; }

 private:
  const LayerRules& rules_;
  CellId id_;
  Box box_;
  std::string path_;
  PendingLoad load_;
  LevelSizes sizes_;
  std::optional<uint32_t> held_;
  uint32_t granted_ = SPROUT_COARSEST;
  uint32_t asked_ = 0;
  int16_t precedence_ = 0;
  sprout_status failure_ = SPROUT_OK;
  double now_ = 0;
  double retry_at_ = 0;
};

}  // namespace

std::unique_ptr<Cell> make_file_cell(const LayerRules& rules, CellId id, const Box& box) {
  return std::make_unique<FileCell>(rules, id, box);
}

}  // namespace sprout::world
