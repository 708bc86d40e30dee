#pragma once

#include <atomic>
#include <mutex>

#include "vfs/content.hpp"

namespace sprout::vfs {

// A game's files with folders of loose ones laid over them. A file hides whatever has its path below it, and folders
// merge. With no overlay, a call costs one more load.
class Overlays final : public Content {
 public:
  explicit Overlays(std::unique_ptr<Content> game) : game_(std::move(game)) {}

  void add(const std::string& folder);
  void remove(const std::string& folder);

  std::optional<Stat> lookup(std::string_view path, const Wait& wait) const override;
  std::optional<Stat> stat(std::string_view path, const Wait& wait) const override;
  std::vector<Listed> list(std::string_view folder, const Wait& wait) const override;
  std::unique_ptr<File> open(std::string_view path, const Wait& wait) const override;
  void prefetch(std::string_view path, std::string_view tag, Priority priority, Arrival arrival) const override;
  // An overlay's files can always be opened.
  void prefetch_coarsest(std::string_view path, Arrival arrival) const override {
    game_->prefetch_coarsest(path, std::move(arrival));
  }
  bool prefetch_name(std::string_view path, const Arrival& arrival) const override;
  void fetch_path(std::string_view path, std::string_view tag, Priority priority, PathArrival arrival) const override;
  void count(const std::vector<Need>& needs, Priority priority, Counted counted) const override;
  Transfers transfers() const override { return game_->transfers(); }
  void report_ping(uint32_t milliseconds) const override { game_->report_ping(milliseconds); }
  void set_idle(bool idle) const override { game_->set_idle(idle); }
  ReleaseInfo release() const override { return game_->release(); }
  Lookup lookup_style() const override { return game_->lookup_style(); }

 private:
  struct Layer {
    std::string folder;
    std::shared_ptr<const Content> files;
  };
  // Where a path is.
  struct Found {
    std::vector<std::shared_ptr<const Content>> overlays;  // that have it, topmost first; several only for a folder
    std::optional<Stat> stat;                              // in the first
    bool hides_game = false;                               // a file is at the path, or on the way to it

    void require_visible(std::string_view path) const;
  };

  Found find(std::string_view path) const;
  bool has_file_on_way(const Content& files, std::string_view path) const;
  bool is_only_in_overlays(const Found& found, std::string_view path) const;

  std::unique_ptr<Content> game_;
  std::atomic<bool> any_ = false;
  mutable std::mutex mutex_;
  std::vector<Layer> layers_;  // topmost first
};

}  // namespace sprout::vfs
