#include "launcher/window/state/face.hpp"

#include <algorithm>

namespace sprout::launcher::window {
namespace {

double share(uint64_t done, uint64_t total) {
  return total == 0 ? 0 : std::min(1.0, static_cast<double>(done) / static_cast<double>(total));
}

bool is_plain(const Model& model) {
  if (model.installed) return model.installed->plain;
  return model.offer && (model.offer->plain || !model.offer->mount_problem.empty());
}

// Each stretch of the bar has its own scale, as a boot set's true share would be too small to see it fill.
double playable_mark(const Model& model) { return is_plain(model) ? 1 : 0.2; }

std::string figures_of(const Transfer& transfer, const Texts& texts) {
  std::string text = texts("figures.part", format_size(transfer.done), format_size(transfer.total));
  if (transfer.rate > 0) text += "  ·  " + texts("figures.rate", format_size(transfer.rate));
  if (transfer.left) text += "  ·  " + texts.time_left(*transfer.left);
  return text;
}

// How much of the game is here, once it is playable.
void show_fill(Face& face, const Model& model, const Texts& texts) {
  const Installed& installed = *model.installed;
  const double mark = playable_mark(model);
  const double boot = std::min(installed.boot_share, 0.99);
  const double beyond = std::max(0.0, share(installed.present, installed.size) - boot) / (1 - boot);
  const bool filling = model.fill && !model.offline && model.paused == Task::none;
  face.meter = {installed.complete ? 1 : mark + (1 - mark) * beyond, mark,
                model.paused == Task::none && !model.offline};
  if (model.paused == Task::fill) face.side = {texts("button.resume"), Command::resume};
  if (filling) face.side = {texts("button.pause"), Command::pause};
  if (installed.size == 0) return;
  if (installed.complete) {
    face.figures = filling && model.fill->rate > 0 ? texts("figures.ahead", format_size(model.fill->rate))
                                                   : format_size(installed.size);
    return;
  }
  Transfer transfer = filling ? *model.fill : Transfer();
  std::tie(transfer.done, transfer.total) = std::tie(installed.present, installed.size);
  face.figures = figures_of(transfer, texts);
}

// The way to "playable".
void show_download(Face& face, const Model& model, const Texts& texts) {
  const Transfer transfer = model.transfer.value_or(Transfer());
  const double mark = playable_mark(model);
  face.meter = {mark * share(transfer.done, transfer.total), mark, model.paused == Task::none};
  if (transfer.total == 0) return;
  face.figures = figures_of(model.paused == Task::none ? transfer : Transfer{transfer.done, transfer.total}, texts);
}

Face downloading(const Model& model, const Texts& texts) {
  Face face{.main = {model.task == Task::install ? texts("button.installing") : texts("button.updating")},
            .side = {texts("button.pause"), model.paused == Task::none ? Command::pause : Command::none},
            .headline = model.task == Task::install ? texts("state.installing") : texts("state.updating")};
  show_download(face, model, texts);
  return face;
}

Face playing(const Model& model, const Texts& texts) {
  Face face{.main = {texts("button.starting")}, .headline = texts("state.starting")};
  model.transfer ? show_download(face, model, texts) : show_fill(face, model, texts);
  if (model.transfer) face.headline = texts("state.updating");
  if (model.step == PlayStep::prerequisites) face.headline = texts("state.prerequisites");
  if (model.step == PlayStep::login) face.headline = texts("state.login");
  if (model.step == PlayStep::server) face.headline = texts("state.servers");
  if (model.step == PlayStep::game) {
    face.main.label = texts("button.playing");
    face.headline = texts("state.playing");
  } else {
    face.side = {texts("button.cancel"), Command::cancel};
  }
  return face;
}

Face upkeep(const Model& model, const Texts& texts, const char* headline) {
  Face face{.main = {texts("button.play")}, .headline = texts(headline), .meter = Meter()};
  if (model.task != Task::uninstall) face.side = {texts("button.cancel"), Command::cancel};
  if (model.transfer) {
    face.meter->filled = share(model.transfer->done, model.transfer->total);
    face.figures = figures_of(*model.transfer, texts);
  }
  return face;
}

Face not_installed(const Model& model, const Texts& texts) {
  if (!model.offer && !model.unfinished) {
    const bool removed = model.finished == Task::uninstall;
    return {.main = {texts("button.close"), Command::close}, .headline = removed ? texts("state.uninstalled") : ""};
  }
  Face face{.main = {texts("button.install"), Command::install},
            .headline = texts("state.not_installed"),
            .meter = Meter{0, playable_mark(model)}};
  if (!model.offer) return face;
  const uint64_t download = is_plain(model) ? model.offer->full_download : model.offer->download;
  face.figures = download == 0 ? texts("figures.no_download") : texts("figures.before_play", format_size(download));
  return face;
}

Face ready(const Model& model, const Texts& texts) {
  const Installed& installed = *model.installed;
  Face face{.main = {texts("button.play"), Command::play}, .headline = texts("state.ready")};
  show_fill(face, model, texts);
  if (installed.complete && installed.update == Update::none && !model.offline) face.headline = texts("state.complete");
  if (model.paused == Task::fill) face.headline = texts("state.fill_paused");
  if (installed.update == Update::required ||
      (installed.update == Update::available && !installed.held && !model.offline)) {
    face.main = {texts("button.update"), Command::update};
    face.headline = installed.update == Update::required ? texts("state.update_required") : texts("state.update");
  }
  return face;
}

Face at_rest(const Model& model, const Texts& texts) {
  if (model.paused == Task::install || model.paused == Task::update) {
    Face face{.main = {texts("button.resume"), Command::resume}, .headline = texts("state.paused")};
    if (model.installed && model.installed->update != Update::required)
      face.side = {texts("button.play"), Command::play};
    show_download(face, model, texts);
    return face;
  }
  return model.installed ? ready(model, texts) : not_installed(model, texts);
}

Face for_task(const Model& model, const Texts& texts) {
  switch (model.task) {
    case Task::open:
      return model.offer ? upkeep(model, texts, "state.starting") : Face{.main = {texts("button.play")}};
    case Task::install:
    case Task::update:
      return downloading(model, texts);
    case Task::play:
      return playing(model, texts);
    case Task::repair:
      return upkeep(model, texts, "state.repairing");
    case Task::rollback:
      return upkeep(model, texts, "state.rolling_back");
    case Task::uninstall:
      return upkeep(model, texts, "state.uninstalling");
    default:
      return at_rest(model, texts);
  }
}

}  // namespace

Face face_of(const Model& model, const Texts& texts) {
  Face face = for_task(model, texts);
  face.notice = notice_of(model, texts);
  return face;
}

}  // namespace sprout::launcher::window
