#include "downloader/store/index.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "core/os/file.hpp"
#include "core/os/path_syntax.hpp"
#include "core/path.hpp"

namespace sprout::downloader {
namespace {

constexpr uint64_t kFormat = 1;
constexpr const char* kFileName = "index.sqlite";

// Chunks are keyed by place, so rows are only appended; look-ups by hash go through the chunk table.
constexpr const char* kSchema = R"(
  BEGIN;
  CREATE TABLE chunks(place INTEGER PRIMARY KEY, head INTEGER NOT NULL);
  CREATE TABLE segments(number INTEGER PRIMARY KEY, length INTEGER NOT NULL);
  CREATE TABLE counters(generation INTEGER NOT NULL, last_segment INTEGER NOT NULL);
  INSERT INTO counters VALUES(abs(random() >> 2) + 1, 0);
  PRAGMA user_version = 1;
  COMMIT;)";

int check(sqlite3* database, int status) {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return status;
  Fault fault = Fault::io;
  if (status == SQLITE_FULL) fault = Fault::no_space;
  // SQLite opens for reading what it cannot open for writing. A new index cures that too.
  constexpr std::array kCuredAfresh = {SQLITE_CORRUPT,    SQLITE_NOTADB,   SQLITE_ERROR,
                                       SQLITE_CONSTRAINT, SQLITE_CANTOPEN, SQLITE_READONLY};
  if (std::ranges::count(kCuredAfresh, status) > 0) fault = Fault::corrupt;
  // Only a failed write is reported as SQLITE_FULL, and not a failed sync.
  const std::error_code cause(status == SQLITE_IOERR ? sqlite3_system_errno(database) : 0, std::system_category());
  if (cause == std::errc::no_space_on_device) fault = Fault::no_space;
  if (status != SQLITE_IOERR) fail(fault, "cannot use the store's index: {}", sqlite3_errmsg(database));
  fail(fault, "cannot use the store's index: {}", cause ? cause.message() : "I/O error; the disk is full or failing");
}

void execute(sqlite3* database, const char* sql) {
  check(database, sqlite3_exec(database, sql, nullptr, nullptr, nullptr));
}

class Statement {
 public:
  Statement(sqlite3* database, const char* sql) : database_(database) {
    check(database, sqlite3_prepare_v2(database, sql, -1, &statement_, nullptr));
  }
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;
  ~Statement() { sqlite3_finalize(statement_); }

  void bind(std::initializer_list<uint64_t> values) {
    int parameter = 0;
    for (const uint64_t value : values) sqlite3_bind_int64(statement_, ++parameter, static_cast<int64_t>(value));
  }
  void run(std::initializer_list<uint64_t> values) {
    bind(values);
    step();
    sqlite3_reset(statement_);
  }
  bool step() { return check(database_, sqlite3_step(statement_)) == SQLITE_ROW; }
  uint64_t column(int number) const { return static_cast<uint64_t>(sqlite3_column_int64(statement_, number)); }

 private:
  sqlite3* database_;
  sqlite3_stmt* statement_ = nullptr;
};

uint64_t single(sqlite3* database, const char* sql) {
  Statement query(database, sql);
  if (!query.step()) fail(Fault::corrupt, "the store's index is damaged");
  return query.column(0);
}

}  // namespace

Index::Index(const std::string& store) {
  sqlite3* database = nullptr;
  const int status = sqlite3_open(os::path_for_library(join(store, kFileName)).c_str(), &database);
  database_.reset(database, &sqlite3_close);
  check(database, status);
  if (sqlite3_db_readonly(database, "main") == 1) fail(Fault::corrupt, "the store's index cannot be written");
  // Making an index would take five syncs, though an empty one that is lost is just made again.
  execute(database, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL");
  const uint64_t format = single(database, "PRAGMA user_version");
  if (format == 0) execute(database, kSchema);
  // A commit lost to a power cut only means that a segment's tail is scanned again.
  execute(database, "PRAGMA synchronous = NORMAL");
  if (format > kFormat) fail(Fault::version, "the store's index is in a format that needs a newer Sprout");
}

void Index::remove(const std::string& store) {
  for (const char* suffix : {"-wal", "-journal", ""}) os::remove(join(store, kFileName) + suffix);
}

void Index::apply(const Change& change) {
  sqlite3* database = database_.get();
  execute(database, "BEGIN");
  try {
    for (const uint32_t segment : change.dropped_segments) {
      Statement(database, "DELETE FROM chunks WHERE place BETWEEN ? AND ?")
          .run({Place{segment, 0}.packed(), Place{segment, UINT32_MAX}.packed()});
      Statement(database, "DELETE FROM segments WHERE number = ?").run({segment});
    }
    Statement add(database, "INSERT OR REPLACE INTO chunks VALUES(?, ?)");
    for (const Row& row : change.added) add.run({row.place.packed(), row.head});
    Statement erase(database, "DELETE FROM chunks WHERE place = ?");
    for (const Place& place : change.erased) erase.run({place.packed()});
    Statement measure(database, "INSERT OR REPLACE INTO segments VALUES(?, ?)");
    for (const auto& [segment, length] : change.lengths) measure.run({segment, length});
    Statement(database, "UPDATE counters SET generation = generation + 1, last_segment = max(last_segment, ?)")
        .run({change.lengths.empty() ? 0 : change.lengths.rbegin()->first});
    execute(database, "COMMIT");
  } catch (const Error&) {
    sqlite3_exec(database, "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

std::map<uint32_t, uint64_t> Index::lengths() const {
  std::map<uint32_t, uint64_t> result;
  for (Statement query(database_.get(), "SELECT number, length FROM segments"); query.step();) {
    result[static_cast<uint32_t>(query.column(0))] = query.column(1);
  }
  return result;
}

void Index::each(const std::function<void(const Row&)>& visit, std::optional<uint32_t> segment) const {
  Statement query(database_.get(), "SELECT place, head FROM chunks WHERE place BETWEEN ? AND ? ORDER BY place");
  query.bind({Place{segment.value_or(0), 0}.packed(), Place{segment.value_or(INT32_MAX), UINT32_MAX}.packed()});
  while (query.step()) visit({Place::unpack(query.column(0)), query.column(1)});
}

uint64_t Index::count() const { return single(database_.get(), "SELECT count(*) FROM chunks"); }
uint64_t Index::generation() const { return single(database_.get(), "SELECT generation FROM counters"); }
uint32_t Index::last_segment() const {
  return static_cast<uint32_t>(single(database_.get(), "SELECT last_segment FROM counters"));
}

}  // namespace sprout::downloader
