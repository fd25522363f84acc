// The table of the formats that tare reads. `tare import` and `tare compare` take them all, and
// `tare report` takes the documents.
//
// A document is read whole, and is recognised by its keys. A log may be of any size and mixed with
// other text, so it is read as a stream, and its reader recognises it line by line.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "reports/import/log_reader.h"
#include "reports/model/results.h"
#include "runtime/base/errors.h"

namespace tare::import {

inline constexpr std::size_t kMostDocumentBytes = std::size_t{512} << 20;

using Recognise = bool(std::string_view text);
using ReadDocument = results::Results(std::string_view text, const std::string& origin);

struct Format {
  std::string_view name;     // As it stands in a sentence.
  std::string_view command;  // Writes such a file.

  // For a document. It must also be recognised when it is cut short or damaged, so that the reader
  // can say what is wrong.
  Recognise* recognises = nullptr;
  ReadDocument* read_document = nullptr;

  // For a log.
  MakeLogReader* make_log_reader = nullptr;
  std::string_view grep_pattern;    // Picks its lines from a mixed file. Empty if no pattern can.
  std::string_view no_pause_cause;  // What the user is told of a log without pauses.
};

std::span<const Format> formats();

enum class Accepted : std::uint8_t { kDocuments, kDocumentsAndLogs };

// "A, B or C".
std::string format_names(Accepted accepted);
// For each format, a line break and then its name and its command.
std::string format_commands(Accepted accepted);
// The error for a file that is of none of the accepted formats.
UsageError unknown_format(const std::string& origin, bool is_empty, Accepted accepted);

// The whole of a file, unpacked and as UTF-8. Throws UsageError.
std::string read_text(const std::string& path);
// `text` may be all of a file or only its start.
bool is_document(std::string_view text);
// Throws UsageError, naming `origin`.
results::Results read_document(std::string_view text, const std::string& origin);

}  // namespace tare::import
