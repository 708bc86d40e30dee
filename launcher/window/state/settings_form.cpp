#include "launcher/window/state/settings_form.hpp"

#include <boost/algorithm/string/trim.hpp>

#include "core/format/usage.hpp"
#include "core/speed_cap.hpp"

namespace sprout::launcher::window {
namespace {

using Field = SettingsForm::Field;

// Less is a number typed without its unit, and would evict all that can be.
constexpr uint64_t kLeastQuota = 1'000'000;

uint64_t parse_limit(Field field, const std::string& typed) {
  const std::string text = boost::trim_copy(typed);
  if (text.empty() || text == "0") return 0;
  if (field == Field::monthly_cap) return parse_monthly_cap(text);
  if (field != Field::quota) return parse_speed_cap(text);
  const uint64_t quota = parse_size(text);
  if (quota < kLeastQuota) fail(Fault::invalid, "the quota is too small");
  return quota;
}

std::string_view group_of(std::string_view tag) { return tag.substr(0, tag.find(':')); }

// Choosing one of a group leaves out the rest, so the whole group is spelt out.
void apply_group(std::string_view group, const std::vector<Extra>& extras, Settings& settings) {
  for (const Extra& extra : extras) {
    if (group_of(extra.tag) != group) continue;
    (extra.wanted ? settings.tags : settings.skipped_tags).insert(extra.tag);
    (extra.wanted ? settings.skipped_tags : settings.tags).erase(extra.tag);
  }
}

}  // namespace

SettingsForm::SettingsForm(const Installed& installed)
    : fill(installed.settings.fill),
      reports(installed.settings.reports.value_or(false)),
      metered(installed.settings.metered),
      sharing(installed.settings.sharing.value_or(Sharing::off)),
      extras(installed.extras) {
  const Settings& settings = installed.settings;
  // A file that was edited may hold less than can be typed, which must not stand in the way of saving.
  const auto size = [](uint64_t bytes) { return bytes == 0 ? "" : format_size(std::max(bytes, kLeastQuota)); };
  const auto cap = [](uint64_t rate) { return rate == 0 ? "" : format_speed_cap(std::max(rate, kLowestSpeedCap)); };
  typed = {{Field::cap_in_play, cap(settings.cap_in_play)},
           {Field::cap_out_of_play, cap(settings.cap_out_of_play)},
           {Field::quota, size(settings.quota)},
           {Field::channel, installed.channel},
           {Field::monthly_cap, size(settings.monthly_cap)},
           {Field::cap_upload, cap(settings.cap_upload)}};
}

std::string SettingsForm::channel() const { return boost::trim_copy(typed.at(Field::channel)); }

std::optional<SettingsForm::Mistake> SettingsForm::check(const Texts& texts) const {
  for (const auto& [field, text] : typed) {
    try {
      field == Field::channel ? check_object_name("channel", channel()) : void(parse_limit(field, text));
    } catch (const Error&) {
      if (field == Field::channel) return Mistake{field, texts("mistake.channel")};
      const bool is_size = field == Field::quota || field == Field::monthly_cap;
      return Mistake{field, is_size ? texts("mistake.quota") : texts("mistake.cap", format_speed_cap(kLowestSpeedCap))};
    }
  }
  return std::nullopt;
}

void SettingsForm::apply(const SettingsForm& before, Settings& settings) const {
  const auto take = [&](Field field, uint64_t& limit) {
    if (typed.at(field) != before.typed.at(field)) limit = parse_limit(field, typed.at(field));
  };
  take(Field::cap_in_play, settings.cap_in_play);
  take(Field::cap_out_of_play, settings.cap_out_of_play);
  take(Field::quota, settings.quota);
  take(Field::monthly_cap, settings.monthly_cap);
  take(Field::cap_upload, settings.cap_upload);
  if (metered != before.metered) settings.metered = metered;
  if (sharing != before.sharing) settings.sharing = sharing;
  if (fill != before.fill) settings.fill = fill;
  if (reports != before.reports) settings.reports = reports;
  for (size_t i = 0; i < extras.size(); ++i) {
    if (extras[i].wanted != before.extras.at(i).wanted) apply_group(group_of(extras[i].tag), extras, settings);
  }
}

std::string extra_name(const std::string& tag) {
  static const std::map<std::string_view, std::string_view> names = {
      {"bg", "Български"},  {"ca", "Català"},     {"cs", "Čeština"},    {"da", "Dansk"},   {"de", "Deutsch"},
      {"el", "Ελληνικά"},   {"en", "English"},    {"es", "Español"},    {"fi", "Suomi"},   {"fr", "Français"},
      {"hu", "Magyar"},     {"id", "Indonesia"},  {"it", "Italiano"},   {"ja", "日本語"},  {"ko", "한국어"},
      {"nb", "Norsk"},      {"nl", "Nederlands"}, {"no", "Norsk"},      {"pl", "Polski"},  {"pt", "Português"},
      {"ro", "Română"},     {"ru", "Русский"},    {"sk", "Slovenčina"}, {"sv", "Svenska"}, {"tr", "Türkçe"},
      {"uk", "Українська"}, {"vi", "Tiếng Việt"}, {"zh", "中文"}};
  if (group_of(tag) != "lang" || tag == "lang") return tag;
  std::string code = tag.substr(tag.find(':') + 1);
  const size_t region = code.find_first_of("-_");
  const auto name = names.find(code.substr(0, region));
  if (name == names.end()) return code;
  return region == std::string::npos ? std::string(name->second)
                                     : fmt::format("{} ({})", name->second, code.substr(region + 1));
}

}  // namespace sprout::launcher::window
