#include "launcher/window/view/page.hpp"

#include <FL/Fl.H>

#include "core/os/secret_memory.hpp"

namespace sprout::launcher::window {
namespace {

constexpr int kFoot = 72;

class ConfirmPage final : public Page {
 public:
  ConfirmPage(Fl_Rect box, const std::string& title, const std::string& text, Command command, Controller& controller,
              const Texts& texts)
      : Page(box, title), command_(command), controller_(controller) {
    new Paragraph(32, y() + 64, w() - 64, kBody, text);
    const bool removes = command == Command::uninstall;
    add_buttons(texts, removes ? texts("button.uninstall") : texts("button.rollback"),
                removes ? Button::Kind::danger : Button::Kind::primary);
  }

 private:
  void accept() override {
    controller_.run(command_);
    close();
  }

  Command command_;
  Controller& controller_;
};

class QuestionPage : public Page {
 protected:
  QuestionPage(Fl_Rect box, std::string title, Controller& controller)
      : Page(box, std::move(title)), controller_(controller) {}
  void answer(SharedModel::Answers answers) {
    controller_.answer(std::move(answers));
    close();
  }

 private:
  void decline() override { answer({}); }

  Controller& controller_;
};

class LoginPage final : public QuestionPage {
 public:
  LoginPage(Fl_Rect box, const std::vector<LoginField>& fields, Controller& controller, const Texts& texts)
      : QuestionPage(box, texts("login.title"), controller) {
    int top = y() + 72;
    for (const LoginField& field : fields) {
      new Label({32, top, 220, 44}, kBody, field.label);
      inputs_.push_back(new Input({260, top + 4, 360, 36}, ""));
      if (field.secret) inputs_.back()->input_type(FL_SECRET_INPUT);
      top += 50;
    }
    add_buttons(texts, texts("button.login"));
  }

 private:
  void accept() override {
    SharedModel::Answers answers;
    for (Input* input : inputs_) {
      answers.emplace_back(input->value());
      // FLTK frees its buffer as it is.
      os::wipe({const_cast<char*>(input->value()), answers.back().size()});
    }
    answer(std::move(answers));
  }

  std::vector<Input*> inputs_;
};

std::string describe(const SurveyedServer& surveyed, const std::string& version, const Texts& texts) {
  constexpr std::array kStatuses = {"server.open", "server.busy", "server.full", "server.maintenance", "server.closed"};
  const GameServer& server = surveyed.server;
  std::string text = server.message.empty() ? "" : server.message + "  ·  ";
  text +=
      server.accepts(version) ? texts(kStatuses.at(static_cast<size_t>(server.status))) : texts("server.other_version");
  return text + "  ·  " +
         (surveyed.ping ? texts("server.ping", std::chrono::ceil<std::chrono::milliseconds>(*surveyed.ping).count())
                        : texts("server.silent"));
}

class ServerPage final : public QuestionPage {
 public:
  ServerPage(Fl_Rect box, const ServerQuestion& question, Controller& controller, const Texts& texts)
      : QuestionPage(box, texts("server.title"), controller) {
    auto* list = new Scroll({29, y() + 64, w() - 58, h() - 72 - kFoot}, false);
    int top = list->y();
    for (const SurveyedServer& each : question.servers) {
      const GameServer& server = each.server;
      auto* check = new Check({list->x(), top, list->w() - 20, 36}, Check::Shape::choice, server.name,
                              server.id == question.suggested, describe(each, question.version, texts));
      check->set(server.name, server.admits_players() && server.accepts(question.version));
      choices_.emplace_back(check, server.id);
      top += 36;
    }
    list->end();
    add_buttons(texts, texts("button.play"));
  }

 private:
  void accept() override {
    for (const auto& [check, id] : choices_) {
      if (check->value() != 0) answer({id});
    }
  }

  std::vector<std::pair<Check*, std::string>> choices_;
};

}  // namespace

Page::Page(Fl_Rect box, std::string title) : Panel(box, kBackground), title_(std::move(title)) {
  new Label({32, y() + 14, w() - 64, 40}, kTitle, title_);
}

Fl_Rect Page::add_buttons(const Texts& texts, const std::string& accept_label, Button::Kind kind) {
  const auto* foot = new Panel({x(), y() + h() - kFoot, w(), kFoot}, kWell);
  const int top = foot->y() + 14;
  // Cancel comes first, so that Enter on a question of removal removes nothing.
  new Button({w() - 29 - 264, top, 120, 44}, Button::Kind::plain, texts("button.cancel"), [this] { decline(); });
  new Button({w() - 29 - 140, top, 140, 44}, kind, accept_label, [this] { accept(); });
  end();
  return {32, top, w() - 32 - 29 - 280, 44};
}

int Page::handle(int event) {
  if (event != FL_KEYBOARD || closed_) return Panel::handle(event);
  const int key = Fl::event_key();
  if (key != FL_Escape && key != FL_Enter && key != FL_KP_Enter) return Panel::handle(event);
  key == FL_Escape ? decline() : accept();
  return 1;
}

std::unique_ptr<Page> confirm_page(Fl_Rect box, Command command, Controller& controller, const Texts& texts) {
  const Model model = controller.model();
  const bool removes = command == Command::uninstall;
  const std::string text = removes ? texts("confirm.uninstall", model.look->game, model.folder)
                                   : texts("confirm.rollback", model.installed.value().previous);
  const size_t end = text.rfind('\n');
  return std::make_unique<ConfirmPage>(box, text.substr(0, end), text.substr(end + 1), command, controller, texts);
}

std::unique_ptr<Page> question_page(Fl_Rect box, const Question& question, Controller& controller, const Texts& texts) {
  if (const auto* servers = std::get_if<ServerQuestion>(&question))
    return std::make_unique<ServerPage>(box, *servers, controller, texts);
  return std::make_unique<LoginPage>(box, std::get<std::vector<LoginField>>(question), controller, texts);
}

}  // namespace sprout::launcher::window
