// Writes a kw tracing folder: a file of rows for each task. The files are written in a hidden
// subfolder and then moved up. `tare profile` refuses a folder that still has that subfolder, so it
// never reads half a run.
#include <fmt/core.h>

#include <filesystem>

#include "reports/traces/decode/field_text.h"
#include "reports/traces/decode/scopes.h"
#include "reports/traces/decode/writers.h"
#include "runtime/base/errors.h"

namespace tare::decode {
namespace {

namespace fs = std::filesystem;

class KwFiles final : public CallSink {
 public:
  explicit KwFiles(const std::string& folder)
      : folder_(folder), staging_(folder_ / kUnfinishedFolder) {
    if (!is_empty_folder(folder) || !fs::create_directory(staging_)) {
      throw UsageError(folder + ": is not empty, and a kw folder holds one run",
                       "give --out a new or empty folder");
    }
  }
  KwFiles(const KwFiles&) = delete;
  KwFiles& operator=(const KwFiles&) = delete;

  ~KwFiles() override {
    // If only some files were moved, the subfolder stays, to mark the folder as unfinished.
    std::error_code ignored;
    if (moved_ == 0 || moved_ == files_) fs::remove_all(staging_, ignored);
  }

  void begin_thread(const CallThread& thread) override {
    file_.emplace(staging_ / file_name(files_));
    if (++files_ > kListedTasks) return;
    tasks_ += fmt::format("{}{} is task {}", tasks_.empty() ? "" : ", ", file_name(thread.number),
                          thread.task.value_or(0));
    if (thread.trace != nullptr) tasks_ += " of " + label_of(*thread.trace);
  }

  void add(const CallRow& row) override {
    std::string& out = file_->buffer();
    out.append(name_of(row.action)).append(1, ',');
    append_without_commas(out, row.name);
    out += ',';
    append_decimal(out, row.time_ns);
    out += '\n';
    file_->flush_if_full();
  }

  void end_thread() override { file_->finish(); }

  void move_into_place() {
    for (; moved_ < files_; ++moved_) {
      fs::rename(staging_ / file_name(moved_), folder_ / file_name(moved_));
    }
  }

  std::string tasks() const {
    return files_ <= kListedTasks ? tasks_
                                  : fmt::format("{}, and so on for {} tasks", tasks_, files_);
  }

 private:
  static constexpr std::uint64_t kListedTasks = 8;

  static std::string file_name(std::uint64_t number) { return fmt::format("{}.csv", number); }

  fs::path folder_;
  fs::path staging_;
  std::optional<Output> file_;
  std::uint64_t files_ = 0;
  std::uint64_t moved_ = 0;
  std::string tasks_;
};

}  // namespace

std::vector<std::string> write_kw(const Events& events, const std::string& folder) {
  try {
    KwFiles files(folder);
    const ScopeTotals totals = ScopeCalls(events).send(files);
    // Without any file, it would not be a kw folder.
    if (totals.rows == 0) files.begin_thread({});
    files.move_into_place();
    std::vector<std::string> notices = totals.notices();
    if (totals.rows != 0) notices.push_back(files.tasks());
    return notices;
  } catch (const fs::filesystem_error& error) {
    throw UsageError(folder + ": cannot write: " + error.code().message());
  }
}

}  // namespace tare::decode
