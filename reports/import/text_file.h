// A file of any size, plain or gzipped, as UTF-8 text. zlib unpacks it and ICU decodes it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's.
struct UConverter;

namespace tare::import {

// The constructor and append_to() throw UsageError. Bytes that are not text become U+FFFD.
class TextFile {
 public:
  // "-" is standard input.
  explicit TextFile(const std::string& path);
  TextFile(const TextFile&) = delete;
  TextFile& operator=(const TextFile&) = delete;

  const std::string& name() const { return name_; }
  // Appends `most_bytes` to `text`, or fewer at the file's end. Returns whether it appended any.
  bool append_to(std::string& text, std::size_t most_bytes);
  // Counts the file's own bytes, before unpacking.
  std::uint64_t bytes_read() const;

 private:
  struct Close {
    void operator()(gzFile_s* file) const;
    void operator()(UConverter* converter) const;
  };

  void read_bytes();

  std::string name_;
  std::unique_ptr<gzFile_s, Close> file_;
  std::string bytes_;
  std::string_view undecoded_;  // The part of `bytes_` that is still to be decoded.
  bool ended_ = false;
  std::unique_ptr<UConverter, Close> decoder_;
  std::unique_ptr<UConverter, Close> encoder_;
  // ICU keeps here what it has decoded and not yet encoded.
  std::array<char16_t, 1024> pivot_{};
  char16_t* pivot_start_ = pivot_.data();
  char16_t* pivot_end_ = pivot_.data();
};

}  // namespace tare::import
