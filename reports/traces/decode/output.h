// Where decoded events go, a block at a time.
#pragma once

#include <cstddef>
#include <string>

namespace tare::decode {

// Thrown when nobody reads standard output any more.
struct PipeClosed {};

// A buffered file, or standard output. Every failure but a closed pipe throws UsageError.
class Output {
 public:
  static constexpr std::size_t kBlockBytes = 64 * 1024;

  // Standard output.
  Output();
  // A new file, which appears whole at finish() or not at all, and never replaces another.
  Output(const std::string& folder, const std::string& file);
  // A new file that is visible while it is written, for a folder that nobody reads yet.
  explicit Output(std::string path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  const std::string& name() const noexcept { return name_; }
  // What has yet to be written. Append to it.
  std::string& buffer() noexcept { return buffer_; }

  void flush_if_full() {
    if (buffer_.size() >= kBlockBytes) flush();
  }
  void flush();
  void finish();

 private:
  [[noreturn]] void fail() const;
  bool link_into_place() const;

  std::string name_;
  std::string temporary_;  // Set only if the file system lacks O_TMPFILE.
  std::string buffer_;
  int fd_;
  bool is_file_ = false;
  bool has_name_ = false;
};

// Hidden files don't count.
bool is_empty_folder(const std::string& path);

}  // namespace tare::decode
