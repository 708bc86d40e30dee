#pragma once

#include "core/net/http.hpp"
#include "server_tools/upkeep/verify.hpp"

namespace sprout::ops {

// One address that serves the repo, asked as a player's downloader asks it.
class Site {
 public:
  struct Reply : net::Outcome {
    Bytes body;
  };

  // `base` has the address, and the certificates and tokens for it.
  Site(net::Get base, Findings& findings) : base_(std::move(base)), findings_(findings) {}

  const std::string& url() const { return base_.url; }
  net::Get request(const std::string& object, Range range = kWholeFile) const;
  // A failure that may pass is tried twice. The headers that matter to a player are noted.
  Reply get(const net::Get& request);
  // Makes a problem of a failure. Returns whether there was none.
  bool served(const Reply& reply);
  // False once it has not answered, or has refused the channel, as more requests would only repeat that.
  bool is_open() const { return open_; }
  void close() { open_ = false; }

  // Only the first of each kind is told, as one setting is usually behind them all.
  void problem(const std::string& kind, const std::string& text);
  void warning(const std::string& kind, const std::string& text);
  // Adds how many more there were of each kind.
  void sum_up();

 private:
  struct Told {
    std::vector<std::string>* list = nullptr;
    size_t index = 0;
    size_t more = 0;
  };

  void tell(std::vector<std::string>& list, const std::string& kind, const std::string& text);

  net::Get base_;
  Findings& findings_;
  net::Http http_;
  std::map<std::string, Told> told_;
  bool open_ = true;
};

}  // namespace sprout::ops
