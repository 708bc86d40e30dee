#include "server_tools/report/report.hpp"

#include "server_tools/simulate/boot_files.hpp"
#include "server_tools/simulate/release_pages.hpp"

namespace sprout::ops {
namespace {

// The files in page/, which CMake turns into lists of bytes.
constexpr char kStyle[] = {
#include "report_style.inc"
};
constexpr char kScript[] = {
#include "report_script.inc"
};

constexpr std::string_view kPage = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>Sprout report</title>
<style>{}</style>
<body>
<noscript>This report needs JavaScript.</noscript>
<script id="data" type="application/json">{}</script>
<script type="module">{}</script>
</html>
)";

Json boot_set_json(const Repo& repo, const StoredRelease& release) {
  const simulation::ReleasePages pages(repo, release, nullptr);
  const auto wire_size = [](const LocatedChunk& located) { return located.location.wire_size; };
  return simulation::boot_files(pages.manifest, pages.index, wire_size);
}

}  // namespace

std::string render_report(const Repo& repo, const StoredRelease& release, Report report) {
  Json data = {{"name", release.release.name},
               {"version", release.ref.version},
               {"boot_size", release.layout.boot_size},
               {"full_size", release.layout.full_size},
               {"players", report.players}};
  data["boot"] = boot_set_json(repo, release);
  data["update"] = std::move(report.update);
  data["simulation"] = std::move(report.simulation);
  // With no '<' left, no name can end the element that holds the data.
  std::string text;
  for (const char letter : to_text(data)) text += letter == '<' ? "\\u003c" : std::string_view(&letter, 1);
  return fmt::format(kPage, std::string_view(kStyle, sizeof kStyle), text, std::string_view(kScript, sizeof kScript));
}

}  // namespace sprout::ops
