#include "workloads/json/summary.h"

#include <algorithm>

#include "runtime/base/random.h"
#include "workloads/json/reader.h"
#include "workloads/json/values.h"

namespace tare::json {
namespace {

void add_text(Summary& summary, std::string_view text) {
  summary.checksum = fold(summary.checksum, text.size());
  for (const char byte : text) {
    summary.checksum = fold(summary.checksum, static_cast<unsigned char>(byte));
  }
}

bool has_text(Kind kind) {
  return kind == Kind::kNumber || kind == Kind::kString || kind == Kind::kKey;
}

// At least two words, since few heaps have smaller cells.
std::uint64_t object_bytes(const Token& token) {
  std::uint64_t bytes = token.kind == Kind::kInteger ? sizeof(Integer) : sizeof(Value);
  if (token.kind == Kind::kClose) bytes += token.children() * sizeof(Ptr<Value>);
  if (has_text(token.kind)) bytes += token.text.size();
  return std::max<std::uint64_t>((bytes + kWordBytes - 1) / kWordBytes, 2) * kWordBytes;
}

}  // namespace

Summary summarise(std::string_view text) {
  Summary summary;
  Reader reader;
  reader.start(text);
  std::uint64_t pending = 0;
  for (const Token* token = &reader.next(); token->kind != Kind::kEnd; token = &reader.next()) {
    const Kind kind = token->kind;
    summary.checksum = fold(summary.checksum, static_cast<std::uint64_t>(kind));
    if (kind == Kind::kArray || kind == Kind::kObject) {
      ++(kind == Kind::kArray ? summary.arrays : summary.objects);
      continue;  // It counts as a value when it closes.
    }
    ++(kind == Kind::kKey ? summary.keys : summary.values);
    summary.tree_bytes += object_bytes(*token);
    summary.most_pending = std::max(summary.most_pending, ++pending);
    if (kind == Kind::kClose) {
      pending -= token->children();
    } else if (kind == Kind::kInteger) {
      summary.checksum = fold(summary.checksum, static_cast<std::uint64_t>(token->integer));
    } else if (has_text(kind)) {
      add_text(summary, token->text);
    }
    if (kind == Kind::kString) {
      ++summary.strings;
      summary.string_bytes += token->text.size();
    }
  }
  return summary;
}

}  // namespace tare::json
