#include "launcher/window/view/main_window.hpp"

#include <FL/Fl.H>
#include <FL/Fl_RGB_Image.H>

#include <utility>
#include "core/printable.hpp"
#include "launcher/window/state/reading.hpp"

namespace sprout::launcher::window {
namespace {

constexpr int kWidth = kBannerWidth;
constexpr int kHeight = 600;
constexpr int kBarHeight = 104;
constexpr int kGap = 12;
constexpr int kMiddleHeight = kHeight - kBannerHeight - kBarHeight - kGap;

Fl_Rect below_banner() { return {0, kBannerHeight, kWidth, kHeight - kBannerHeight}; }
Fl_Rect middle(int height) { return {29, kBannerHeight, kWidth - 58, height}; }

}  // namespace

MainWindow::MainWindow(Controller& controller, const Texts& texts)
    : Fl_Double_Window(kWidth, kHeight),
      controller_(controller),
      texts_(texts),
      banner_({0, 0, kWidth, kBannerHeight}),
      home_(below_banner(), kBackground),
      bar_({0, kHeight - kBarHeight, kWidth, kBarHeight}, texts, [this](Command command) { run(command); }),
      notice_(32, kBannerHeight + kMiddleHeight - NoticeView::kHeight, kWidth - 64,
              [this](Command command) { run(command); }),
      overview_(middle(kMiddleHeight), texts, [this] { open_settings(); }) {
  end();
  color(kBackground);
  xclass("sprout-window");
  // Only the frame's button closes it, and not Escape.
  callback([](Fl_Widget* self, void*) {
    if (Fl::callback_reason() != FL_REASON_CANCELLED) self->hide();
  });
}

void MainWindow::run(Command command) {
  if (command == Command::close) return hide();
  if (form_) controller_.choose(form_->choice());
  controller_.run(command);
}

void MainWindow::open_settings() {
  if (page_ || !controller_.model().installed) return;
  open(settings_page({0, 0, kWidth, kHeight}, controller_, texts_,
                     [this](Command command) { open(confirm_page(below_banner(), command, controller_, texts_)); }));
}

void MainWindow::open(std::unique_ptr<Page> page) { next_page_ = std::move(page); }

int MainWindow::handle(int event) {
  if (event == FL_SHORTCUT && Fl::event_command() != 0) {
    if (Fl::event_key() == ',') open_settings();
    if (Fl::event_key() == 'q' || Fl::event_key() == 'w') hide();
  }
  // Tab has run off the end of a page. FLTK would go round only if there were another.
  if (event == FL_KEYBOARD && Fl::event_key() == FL_Tab) event = FL_FOCUS;
  return Fl_Double_Window::handle(event);
}

void MainWindow::refresh_page(const Model& model) {
  bool closed = page_ && page_->is_closed();
  if (const auto asked = std::exchange(question_, model.question); asked != question_) {
    closed = true;
    if (question_) open(question_page(below_banner(), *question_, controller_, texts_));
  }
  if (model.task == Task::none && std::exchange(wants_uninstall_, false) && model.installed) {
    open(confirm_page(below_banner(), Command::uninstall, controller_, texts_));
  }
  if (!closed && !next_page_) return;
  page_ = std::move(next_page_);
  page_ ? home_.hide() : home_.show();
  page_ && page_->y() == 0 ? banner_.hide() : banner_.show();
  if (page_) add(*page_);
  (page_ ? *page_ : bar_.main_button()).take_focus();
  redraw();
}

void MainWindow::refresh_home(const Model& model, const Face& face) {
  bar_.show_face(face);
  notice_.set(face.notice);
  const int beside_notice = kMiddleHeight - NoticeView::kHeight - kGap / 2;
  const bool offered = model.offer && model.task != Task::open;
  if (offered != (form_ != nullptr)) {
    form_ = offered ? std::make_unique<InstallForm>(middle(beside_notice), *model.offer, texts_) : nullptr;
    if (form_) home_.add(*form_);
    home_.redraw();
  }
  if (form_) form_->lock(model.task != Task::none || model.paused != Task::none);
  model.installed ? overview_.show() : overview_.hide();
  if (model.installed) overview_.show_model(model, face.notice ? beside_notice : kMiddleHeight);
  const Fl_Widget* focus = Fl::focus();
  if (!page_ && focus != nullptr && (focus == this || focus->visible_r() == 0)) bar_.main_button().take_focus();
}

// The title says what the window does, for the task bar and for screen readers.
void MainWindow::refresh_frame(const Model& model, const Face& face) {
  if (std::exchange(look_, model.look) != model.look) {
    banner_.set(look_);
    if (const Picture& picture = look_->icon; !picture.empty()) {
      const Fl_RGB_Image image(picture.pixels.front().data(), picture.width, picture.height, 4);
      icon(&image);
    }
  }
  const std::string& state = face.notice && face.notice->tone != Tone::news ? face.notice->title : face.headline;
  const std::string& subject = page_ ? page_->title() : state;
  const std::string& game = look_->game;
  const std::string title = printable(game + (game.empty() || subject.empty() ? "" : " – ") + subject);
  if (label() == nullptr || title != label()) copy_label(title.c_str());
}

void MainWindow::refresh() {
  const Model model = controller_.model();
  const Face face = face_of(model, texts_);
  refresh_page(model);
  refresh_home(model, face);
  refresh_frame(model, face);
}

}  // namespace sprout::launcher::window
