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
  summary.tree_bytes += (text.size() + kWordBytes - 1) / kWordBytes * kWordBytes;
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
    summary.tree_bytes += kind == Kind::kInteger ? sizeof(Integer) : sizeof(Value);
    summary.most_pending = std::max(summary.most_pending, ++pending);
    if (kind == Kind::kClose) {
      summary.tree_bytes += token->children() * sizeof(Ptr<Value>);
      pending -= token->children();
    } else if (kind == Kind::kInteger) {
      summary.checksum = fold(summary.checksum, static_cast<std::uint64_t>(token->integer));
    } else if (kind == Kind::kNumber || kind == Kind::kString || kind == Kind::kKey) {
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
