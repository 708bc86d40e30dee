#include "launcher/window/view/home.hpp"

#include <FL/Fl_Native_File_Chooser.H>
#include <boost/algorithm/string/trim.hpp>

#include <algorithm>
#include <utility>
#include "core/os/path_syntax.hpp"

namespace sprout::launcher::window {
namespace {

// A window has no current folder that the player knows of, so a bare name goes beside the default.
std::string typed_folder(const char* typed, const std::string& usual) {
  const std::string folder = setup::typed_folder(typed);
  if (folder.empty()) return usual;
  return os::root_size(folder) > 0 ? folder : join(parent_of(usual), folder);
}

uint64_t rest_of(const setup::Offer& offer) {
  return offer.full_download - std::min(offer.download, offer.full_download);
}

}  // namespace

InstallForm::InstallForm(Fl_Rect box, const setup::Offer& offer, const Texts& texts)
    : Panel(box, kBackground),
      texts_(texts),
      usual_(offer.folder),
      plain_(offer.plain || !offer.mount_problem.empty()),
      folder_({x() + 3, y() + 36, w() - 130, 34}, offer.folder),
      browse_({x() + w() - 120, y() + 33, 120, 40}, Button::Kind::plain, texts("button.browse"), [this] { browse(); }),
      fill_({x(), y() + 86, w(), 30}, Check::Shape::box, texts("install.fill", format_size(rest_of(offer))), true),
      menu_({x(), y() + (plain_ || rest_of(offer) == 0 ? 86 : 118), w(), 30}, Check::Shape::box, texts("install.menu"),
            true) {
  new Label({x() + 3, y() + 6, 240, 26}, kHeading, texts("install.folder"));
  const std::string whole = format_size(offer.full_disk);
  new Label({x() + 243, y() + 6, w() - 246, 26}, kDim,
            plain_ ? texts("install.space_plain", offer.version, whole)
                   : texts("install.space", offer.version, format_size(offer.disk), whole),
            FL_ALIGN_RIGHT);
  if (plain_ || rest_of(offer) == 0) fill_.hide();
  end();
}

setup::Choice InstallForm::choice() const {
  return {.folder = typed_folder(folder_.value(), usual_),
          .plain = plain_,
          .fill = fill_.value() != 0 ? FillPolicy::all : FillPolicy::predicted,
          .menu_entry = menu_.value() != 0};
}

void InstallForm::lock(bool locked) {
  if (locked != (active() != 0)) return;
  browse_.set(texts_("button.browse"), !locked);
  locked ? deactivate() : activate();
}

// The game gets a folder of its own in the one that is picked.
void InstallForm::browse() {
  const std::string folder = typed_folder(folder_.value(), usual_);
  const std::string name(name_of(folder));
  Fl_Native_File_Chooser chooser(Fl_Native_File_Chooser::BROWSE_DIRECTORY);
  chooser.title(texts_("install.folder").c_str());
  chooser.directory(std::string(parent_of(folder)).c_str());
  chooser.options(Fl_Native_File_Chooser::NEW_FOLDER);
  if (chooser.show() != 0) return;
  const std::string picked = chooser.filename();
  folder_.value((name_of(picked) == name ? picked : join(picked, name)).c_str());
}

Overview::Overview(Fl_Rect box, const Texts& texts, std::function<void()> open_settings)
    : Panel(box, kBackground),
      texts_(texts),
      settings_({x() + w() - 110, y(), 110, 38}, Button::Kind::plain, texts("button.settings"),
                std::move(open_settings)),
      facts_({x() + 243, y(), w() - 243 - 122, 38}, kDim, "", FL_ALIGN_RIGHT),
      notes_({x() + 3, y() + 44, w() - 6, h() - 44}, true) {
  notes_.end();
  new Label({x() + 3, y(), 240, 38}, kHeading, texts("notes.title"));
  end();
}

void Overview::show_model(const Model& model, int height) {
  facts_.set(texts_("notes.facts", model.installed->version, model.installed->channel));
  if (height != h()) {
    size(w(), height);
    notes_.size(notes_.w(), height - 44);
    parent()->redraw();
  }
  std::vector<Hash> hashes(model.notes.size());
  std::ranges::transform(model.notes, hashes.begin(), &ReleaseNotes::hash);
  if (std::exchange(shown_, hashes) != hashes) show_notes(model.notes);
}

void Overview::show_notes(const std::vector<ReleaseNotes>& notes) {
  notes_.scroll_to(0, 0);
  notes_.clear();
  notes_.begin();
  int top = notes_.y();
  const auto add = [&](Style style, const std::string& text) {
    top += (new Paragraph(notes_.x(), top, notes_.w() - 24, style, text))->h();
  };
  if (notes.empty()) add({14, kDimText}, texts_("notes.none"));
  for (const ReleaseNotes& each : notes) {
    add({13, fl_color_average(kAccent, kText, 0.55F), true}, texts_("notes.version", each.version));
    add({14, fl_color_average(kText, kDimText, 0.6F)}, boost::trim_copy(each.text));
    top += 14;
  }
  notes_.end();
  notes_.redraw();
}

}  // namespace sprout::launcher::window
