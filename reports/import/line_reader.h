// The lines of a text file of any size, plain or gzipped, in constant memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "reports/import/text_file.h"

namespace tare::import {

// The constructor, next() and rest() throw UsageError.
class LineReader {
 public:
  static constexpr std::size_t kBlockBytes = std::size_t{1} << 20;

  // "-" is standard input.
  explicit LineReader(const std::string& path);

  const std::string& name() const { return file_.name(); }
  // The text that has been read but not yet returned. At the start, it is the file's first block.
  std::string_view ahead() const { return std::string_view(block_).substr(start_); }
  // Lines end in LF, CRLF or CR. A line longer than a block comes in pieces, which all have its
  // number. The view is valid until the next call.
  std::optional<std::string_view> next();
  std::uint64_t line_number() const { return line_number_; }
  // Counts the file's own bytes, before unpacking.
  std::uint64_t bytes_read() const { return file_.bytes_read(); }
  // Returns all the remaining text at once. The reader can't be used afterwards.
  std::string rest(std::size_t limit_bytes);

 private:
  bool fetch();
  void normalise_line_ends(std::size_t from);

  TextFile file_;
  std::string block_;
  std::size_t start_ = 0;
  std::uint64_t line_number_ = 0;
  bool within_line_ = false;
  // The last block ended in CR, so an LF at the start of the next is part of that line break.
  bool after_return_ = false;
};

}  // namespace tare::import
