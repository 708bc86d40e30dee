#include "server_tools/verify_url/verify_url.hpp"

#include <algorithm>

#include "core/format/notes.hpp"
#include "core/net/tokens.hpp"
#include "core/progress.hpp"
#include "server_tools/repo/channels.hpp"
#include "server_tools/upkeep/layout_contents.hpp"
#include "server_tools/verify_url/checks.hpp"

namespace sprout::ops {
namespace {

constexpr uint64_t kTailSize = 4096;

// Each object, with the addresses at which players look for it.
using Expected = std::map<std::string, std::set<std::string>>;

class Survey {
 public:
  Survey(const Repo& repo, const UrlOptions& options, Findings& findings)
      : repo_(repo), options_(options), findings_(findings), url_(options.url) {
    if (!options.access.empty()) tokens_ = std::make_shared<net::Tokens>(options.access);
    if (tokens_ && tokens_->empty())
      fail(Fault::invalid, "SPROUT_ACCESS has no 'access' line; give it the login program's answer");
  }

  std::vector<std::string> run() {
    std::vector<Channel> channels = read_channels(repo_);
    if (channels.empty())
      site(url_).problem("empty", "the repo has no channel, so players get nothing; promote a release");
    for (Channel& channel : channels) visit(channel);
    for (const auto& [object, urls] : documents_) {
      const Bytes bytes = repo_.read(object).value_or("");
      each_open(urls, [&, &name = object](Site& at) { check_object(at, name, kWholeFile, bytes); });
    }
    Progress progress("Downloading packs", packs_.size(), Progress::Unit::items);
    for (const auto& [object, urls] : packs_) {
      check_pack(object, urls);
      progress.advance(1);
    }
    std::vector<std::string> asked;
    for (auto& [url, each] : sites_) {
      each.sum_up();
      asked.push_back(net::public_part(url));
    }
    return asked;
  }

 private:
  Site& site(const std::string& url) {
    return sites_.try_emplace(url, net::Get{.url = url, .ca = options_.ca, .tokens = tokens_}, findings_).first->second;
  }

  void each_open(const std::set<std::string>& urls, const std::function<void(Site&)>& check) {
    for (const std::string& url : urls) {
      if (site(url).is_open()) check(site(url));
    }
  }

  void visit(Channel& channel) {
    std::set<std::string> urls(channel.delivery.mirrors.begin(), channel.delivery.mirrors.end());
    urls.insert(url_);
    each_open(urls, [&](Site& at) { check_channel(at, repo_, channel.name); });
    if (!channel.delivery.reports.empty()) check_reports(channel.delivery.reports);
    for (const auto& [platform, programs] : channel.programs)
      packs_[pack_object(programs.pack)].insert(urls.begin(), urls.end());
    for (const Offer* offer : offers(channel)) {
      if (!offer->notes) continue;
      const std::string object = notes_object(offer->version, *offer->notes);
      if (repo_.size_of(object)) documents_[object].insert(urls.begin(), urls.end());  // else the repo's own problem
    }
    for (const ReleaseRef& ref : named_releases(channel)) {
      try {
        for (const PackId& pack : packs_of(repo_, load_release(repo_, ref)))
          packs_[pack_object(pack)].insert(urls.begin(), urls.end());
      } catch (const Error& error) {
        site(url_).warning("unsound", fmt::format("{} was not checked there, as {}", ref.version, error.what()));
        continue;
      }
      for (const std::string& object : {release_object(ref.version), layout_object(ref)})
        documents_[object].insert(urls.begin(), urls.end());
    }
  }

  // Any answer is logged, and this request is no report.
  void check_reports(const std::string& url) {
    Site receiver({.url = url, .ca = options_.ca}, findings_);
    if (const Site::Reply reply = receiver.get(receiver.request("")); reply.status == 0)
      receiver.warning("reports", fmt::format("health reports are lost: {}; 'sprout-ops reports' sets the address",
                                              reply.error->what()));
  }

  void check_pack(const std::string& object, const std::set<std::string>& urls) {
    const uint64_t size = repo_.size_of(object).value_or(0);
    if (size == 0) return;  // the repo's own problem
    const Range range{options_.quick ? size - std::min(size, kTailSize) : 0, size};
    const Bytes bytes = repo_.read_range(object, range);
    each_open(urls, [&](Site& at) {
      if (size > 2 && mannered_.insert(at.url()).second) check_manners(at, object, size);
      check_object(at, object, range, bytes);
    });
  }

  const Repo& repo_;
  const UrlOptions& options_;
  Findings& findings_;
  std::string url_;
  std::shared_ptr<const net::Tokens> tokens_;
  std::map<std::string, Site> sites_;
  std::set<std::string> mannered_;
  Expected documents_;
  Expected packs_;
};

}  // namespace

std::vector<std::string> verify_url(const Repo& repo, const UrlOptions& options, Findings& findings) {
  return Survey(repo, options, findings).run();
}

}  // namespace sprout::ops
