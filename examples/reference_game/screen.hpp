#pragma once

#include <SDL.h>

#include "player.hpp"
#include "streaming.hpp"

namespace meadow {

inline constexpr int kWidth = 1240;
inline constexpr int kHeight = 800;

// Draws the world, in a window or only in memory.
class Screen {
 public:
  explicit Screen(bool headless);

  void draw(const Streaming& streaming, const Player& player, bool riding);
  void show() { SDL_RenderPresent(renderer()); }
  void save(const std::string& path) const;
  SDL_Renderer* renderer() const { return renderer_.get(); }

 private:
  template <class T, void (*Close)(T*)>
  using Owner = sprout::sdk::Owner<T, Close>;
  struct Decoded {
    Owner<SDL_Texture, SDL_DestroyTexture> texture;
    uint64_t version = 0;
  };

  SDL_Texture* texture(Decoded& decoded, const Encoded& encoded) const;
  SDL_FPoint project(double x, double y) const;
  void draw_ground(const Streaming& streaming);
  void draw_props(const Streaming& streaming, const Player& player, bool riding) const;
  void make_mist();

  Owner<SDL_Window, SDL_DestroyWindow> window_;
  Owner<SDL_Surface, SDL_FreeSurface> surface_;
  Owner<SDL_Renderer, SDL_DestroyRenderer> renderer_;
  std::vector<Decoded> slots_{kSlots};
  Decoded overview_;
  Owner<SDL_Texture, SDL_DestroyTexture> mist_;
  sprout_point eye_{};
};

// The cells and their levels, the queue and the link.
void draw_overlay(SDL_Renderer* renderer, const Streaming& streaming, const Player& player, double complete);

}  // namespace meadow
