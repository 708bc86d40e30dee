#pragma once

#include "downloader/install.hpp"

namespace sprout::downloader {

// A release as one client reads it, with the pages that its misses have touched.
struct Reading {
  Reading(Install& install, const Hash& layout)
      : release(install.open(layout)),
        manifest(release->manifest(install.store().reader().page_loader())),
        index(release->index(install.store().reader().page_loader())),
        store(install.store().reader()) {}

  std::shared_ptr<OpenRelease> release;
  Manifest manifest;
  PackIndex index;
  const StoreReader& store;
};

// The next thing to fetch for a client's request for a page or a range.
struct MissStep {
  Order order;
  std::optional<ipc::Request> rest;  // what is left after a page that leads to the bytes, or a slice of a long range
};
MissStep next_step(const Reading& reading, const ipc::Request& request);

}  // namespace sprout::downloader
