// Where decoded events go, a block at a time.
#pragma once

#include <cstddef>
#include <string>

namespace tare::decode {

// Thrown when nobody reads standard output any more.
struct PipeClosed {};

// Every other failure is a UsageError.
class Output {
 public:
  static constexpr std::size_t kBlockBytes = 64 * 1024;

  // Standard output.
  Output();
  // A new file, which appears whole at finish() or not at all, and never replaces another.
  Output(const std::string& folder, const std::string& file);
  // A new file that appears at once, in a folder that nobody reads yet.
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
  bool give_name() const;

  std::string name_;
  std::string temporary_;  // Only on a file system that has no nameless files.
  std::string buffer_;
  int fd_;
  bool is_file_ = false;
  bool has_name_ = false;
};

void make_folders(const std::string& path);
// Hidden files don't count.
bool is_empty_folder(const std::string& path);

}  // namespace tare::decode
