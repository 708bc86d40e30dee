#include "launcher/top/console.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <cstdio>

#include "core/os/terminal.hpp"
#include "core/printable.hpp"
#include "core/speed_cap.hpp"
#include "launcher/top/view.hpp"

namespace sprout::launcher {
namespace {

constexpr std::chrono::milliseconds kRefresh{250};
constexpr char kEscape = '\x1b';
// The other screen, with no cursor, and with long lines cut rather than wrapped.
constexpr const char* kEnter = "\x1b[?1049h\x1b[?25l\x1b[?7l";
constexpr const char* kLeave = "\x1b[?7h\x1b[?25h\x1b[?1049l";
constexpr const char* kKeys = "t throttle  c cut or restore  e evict a path  g evict a tag  q quit";
constexpr const char* kBold = "1";
constexpr const char* kReverse = "7";
constexpr const char* kAlarm = "1;37;41";
constexpr size_t kFootRows = 2;
constexpr size_t kSwitchesRow = 1;

void show(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

// An arrow or function key comes as an escape sequence, whose letters are no commands.
std::string without_sequences(std::string_view typed) {
  std::string keys;
  for (size_t i = 0; i < typed.size(); ++i) {
    if (typed[i] == kEscape && i + 1 < typed.size() && (typed[i + 1] == '[' || typed[i + 1] == 'O')) {
      i = std::min(typed.find_first_not_of("0123456789;", i + 2), typed.size());
    } else {
      keys += typed[i];
    }
  }
  return keys;
}

class Console {
 public:
  Console(Probe& probe, std::string message) : probe_(probe), message_(std::move(message)) { show(kEnter); }
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { show(kLeave); }

  // Returns false when it is time to end.
  bool step() {
    if (Clock::now() >= next_look_) {
      seen_ = probe_.look();
      next_look_ = Clock::now() + kRefresh;
    }
    draw();
    const std::optional<std::string> typed = terminal_.read(kRefresh);
    if (!typed) return false;
    return std::ranges::all_of(without_sequences(*typed), [&](char key) { return take(key); });
  }

 private:
  struct Prompt {
    std::string question;
    std::function<void(const std::string&)> act;
    std::string typed;
  };

  void draw() const {
    const os::Terminal::Size size = terminal_.size();
    const size_t rows = size.rows - std::min(size.rows, kFootRows);
    std::vector<std::string> lines = describe_top(seen_, rows);
    lines.resize(rows);
    lines.push_back(printable(prompt_ ? fmt::format("{}: {}_", prompt_->question, prompt_->typed) : message_));
    lines.emplace_back(prompt_ ? "Enter accept  Esc cancel" : kKeys);
    const bool switched = !describe_switches(seen_.at("limits")).empty();
    std::string screen;
    for (size_t row = 0; row < lines.size(); ++row) {
      std::string_view style = row == 0 ? kBold : "";
      if (row == kSwitchesRow && switched) style = kAlarm;
      if (row + 1 == lines.size()) style = kReverse;
      screen += fmt::format("\x1b[{}H\x1b[K\x1b[{}m{:.{}}\x1b[m", row + 1, style, lines[row], size.columns);
    }
    show(screen);
  }

  bool take(char key) {
    try {
      if (!prompt_) return command(key);
      edit(key);
    } catch (const Error& error) {
      message_ = error.what();
    }
    return true;
  }

  bool command(char key) {
    message_.clear();
    if (key == 'c') set({probe_.switches().throttle, !probe_.switches().cut});
    if (key == 't') {
      prompt_ = {"Throttle to (such as 30KB/s, or none)", [this](const std::string& rate) {
                   set({parse_speed_cap(rate), probe_.switches().cut});
                 }};
    }
    if (key == 'e') prompt_ = {"Evict the file or folder (. for all)", [this](const auto& path) { evict(path, ""); }};
    if (key == 'g') prompt_ = {"Evict the tag", [this](const auto& tag) { evict("", tag); }};
    return key != 'q';
  }

  void edit(char key) {
    std::string& typed = prompt_->typed;
    if (key == kEscape) {
      prompt_.reset();
    } else if (key == '\n' || key == '\r') {
      const Prompt answered = *std::exchange(prompt_, std::nullopt);
      if (const std::string answer = boost::trim_copy(answered.typed); !answer.empty()) answered.act(answer);
    } else if (key == '\b' || key == '\x7f') {
      while (!typed.empty() && (typed.back() & 0xc0) == 0x80) typed.pop_back();
      if (!typed.empty()) typed.pop_back();
    } else {
      typed += key;
    }
  }

  void set(Probe::Switches switches) {
    probe_.set(switches);
    message_ = switches.throttle != 0 || switches.cut ? "The switches end when you quit." : "";
    next_look_ = {};
  }

  void evict(const std::string& path, const std::string& tag) {
    message_ = "Evicting...";
    draw();
    message_ = describe_eviction(probe_.evict(path, tag));
  }

  os::Terminal terminal_;
  Probe& probe_;
  std::string message_;
  std::optional<Prompt> prompt_;
  Json seen_;
  Clock::time_point next_look_;
};

}  // namespace

void run_console(Probe& probe, const std::string& first_message, const std::stop_token& stop) {
  Console console(probe, first_message);
  while (!stop.stop_requested() && console.step()) {
  }
}

}  // namespace sprout::launcher
