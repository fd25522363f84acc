// Tells which scope an event enters or leaves. A trace of every function has millions of such
// events, so a name that is the same for all of a source's events is formatted only once.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reports/traces/decode/calls.h"
#include "reports/traces/decode/names.h"
#include "tracers/compact/reader/message.h"
#include "tracers/compact/reader/reader.h"
#include "tracers/compact/site.h"

namespace tare::decode {

// For the events of one reader.
class ScopeNames {
 public:
  ScopeNames(const compact::Reader& reader, Names& names) : names_(names) {
    sources_.resize(reader.sources().size());
    for (const compact::Source& source : reader.sources()) {
      if (source.name == compact::kScopeEntryName) sources_[source.index].action = Action::kEntry;
      if (source.name == compact::kScopeReturnName) sources_[source.index].action = Action::kReturn;
    }
  }

  // Empty unless the event enters or leaves a scope.
  std::optional<Action> action_of(const compact::Record& record) const {
    return sources_[record.source->index].action;
  }

  // The ID of the event's message in `names`.
  std::uint32_t id_of(const compact::Record& record) {
    std::optional<std::uint32_t>& fixed = sources_[record.source->index].name;
    if (fixed) return *fixed;
    message_.clear();
    compact::append_message(message_, record);
    const std::uint32_t id = names_.id_of(message_);
    if (record.values.empty()) fixed = id;
    return id;
  }

 private:
  struct SourceScope {
    std::optional<Action> action;
    std::optional<std::uint32_t> name;
  };

  Names& names_;
  std::vector<SourceScope> sources_;
  std::string message_;
};

}  // namespace tare::decode
