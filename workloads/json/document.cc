#include "workloads/json/document.h"

#include <fmt/core.h>

#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "workloads/json/reader.h"

namespace tare::json {
namespace {

std::string place_of(std::string_view text, std::size_t offset) {
  std::size_t line = 1;
  std::size_t column = 1;
  for (std::size_t at = 0; at < offset; ++at) {
    if (text[at] == '\n' || (text[at] == '\r' && text.substr(at + 1, 1) != "\n")) {
      ++line;
      column = 1;
    } else if ((text[at] & 0xc0) != 0x80) {
      ++column;
    }
  }
  return fmt::format("{}:{}", line, column);
}

// The name that iconv gives the text's encoding if it is UTF-16 or UTF-32, or else null. A document
// starts with an ASCII character, so without a byte-order mark the zero bytes tell.
const char* wide_encoding_of(std::string_view text) {
  using namespace std::string_view_literals;
  if (text.starts_with("\xff\xfe\0\0"sv) || text.starts_with("\0\0\xfe\xff"sv)) return "UTF-32";
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) return "UTF-16";
  std::string zeroes;
  for (const char byte : text.substr(0, 4)) zeroes += byte == '\0' ? '0' : 'x';
  if (zeroes == "000x") return "UTF-32BE";
  if (zeroes == "x000") return "UTF-32LE";
  if (zeroes == "0x0x") return "UTF-16BE";
  if (zeroes == "x0x0") return "UTF-16LE";
  return nullptr;
}

void refuse_other_formats(const std::string& path, std::string_view text) {
  if (text.empty()) {
    throw UsageError(fmt::format("{}:1:1: the file is empty", path),
                     "give a JSON document, or leave out --input for a generated one");
  }
  if (text.starts_with("\x1f\x8b")) {
    throw UsageError(fmt::format("{}:1:1: the file is compressed with gzip", path),
                     "unpack it: gzip -dc < FILE > unpacked.json");
  }
  if (const char* encoding = wide_encoding_of(text)) {
    throw UsageError(fmt::format("{}:1:1: the file is {}, but JSON is UTF-8", path, encoding),
                     fmt::format("convert it: iconv -f {} -t UTF-8 FILE > utf8.json", encoding));
  }
}

}  // namespace

Document read_document(const std::string& path) {
  Document document{.text = read_file(path, kMaxDocumentBytes)};
  std::string& text = document.text;
  text.erase(0, text.size() - without_bom(text).size());
  refuse_other_formats(path, text);
  try {
    document.summary = summarise(text);
  } catch (const SyntaxError& error) {
    throw UsageError(fmt::format("{}:{}: {}", path, place_of(text, error.offset), error.what()),
                     error.fix);
  }
  return document;
}

}  // namespace tare::json
