#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include "core/os/mapping.hpp"
#include "core/os/page_cache.hpp"
#include "tests/support/support.hpp"

namespace sprout::test {

// For tests of what stays in the page cache.
class PageCache : public testing::Test {
 protected:
  void SetUp() override {
    const os::File probe(folder_.write("probe", noise(100'000, 0)), os::Open::edit);
    probe.sync();
    if (!is_cached(probe.path())) GTEST_SKIP() << "this file system does not show what is cached";
    os::forget_cached(probe);
    if (is_cached(probe.path())) GTEST_SKIP() << "this file system lies in memory";
  }

  // Whether most of it is.
  static bool is_cached(const std::string& path) {
    const os::File file(path, os::Open::read);
    const os::Mapping mapping(file.native(), file.info().size, os::Access::read);
    std::vector<unsigned char> pages((mapping.view().size() - 1) / ::sysconf(_SC_PAGESIZE) + 1);
    EXPECT_EQ(::mincore(mapping.data(), mapping.view().size(), pages.data()), 0);
    return 2 * std::ranges::count(pages, 1) > std::ssize(pages);
  }

  TempFolder folder_;
};

}  // namespace sprout::test
