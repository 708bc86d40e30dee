#include "core/log/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>

#include <filesystem>
#include <mutex>

#include "core/os/file.hpp"
#include "core/os/path_syntax.hpp"
#include "core/path.hpp"

namespace sprout {
namespace {

constexpr size_t kFileSize = 1'000'000;
constexpr size_t kOlderFiles = 2;

std::mutex mutex;  // the window starts the log while other threads write to it
std::unique_ptr<spdlog::logger> logger;

}  // namespace

void start_log(const std::string& folder, const std::string& program) {
  const std::string path = os::path_for_library(join(folder, program + ".log"));
  const std::lock_guard lock(mutex);
  try {
    os::make_folder(folder);
    const std::filesystem::path native(std::u8string(path.begin(), path.end()));
    logger = std::make_unique<spdlog::logger>(
        program, std::make_shared<spdlog::sinks::rotating_file_sink_mt>(native.native(), kFileSize, kOlderFiles));
    logger->set_pattern("%Y-%m-%d %H:%M:%S.%e %P %l %v", spdlog::pattern_time_type::utc);
    logger->set_error_handler([](const std::string&) {});
    logger->flush_on(spdlog::level::info);
  } catch (const std::exception&) {  // a full disk must not keep what is installed from playing
  }
}

void stop_log() {
  const std::lock_guard lock(mutex);
  logger.reset();
}

void write_log(Severity severity, std::string_view line) {
  const std::lock_guard lock(mutex);
  if (logger) logger->log(severity == Severity::error ? spdlog::level::err : spdlog::level::info, line);
}

}  // namespace sprout
