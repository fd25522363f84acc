#include "harness/conformance/tracers/script.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "harness/conformance/check.h"
#include "harness/conformance/tracers/cpus.h"

namespace tare::conformance::tracers {
namespace {

Entry::Value owned(std::string_view text) { return std::string(text); }
Entry::Value owned(auto number) { return number; }

std::string shown(const std::string& text) { return quoted(text); }
std::string shown(auto number) { return fmt::format("{}", number); }
std::string value_text(const Entry::Value& value) {
  return std::visit([](const auto& held) { return shown(held); }, value);
}

bool same_value(const Entry::Value& emitted, const Entry::Value& read) {
  if (!std::holds_alternative<double>(emitted)) return emitted == read;
  const double first = std::get<double>(emitted);
  const double second = std::get<double>(read);
  return std::isnan(first)
             ? std::isnan(second)
             : std::bit_cast<std::uint64_t>(first) == std::bit_cast<std::uint64_t>(second);
}

std::size_t kind_of(FieldType type) {
  if (type <= FieldType::kU64) return widen(0U).index();
  if (type <= FieldType::kI64) return widen(0).index();
  return type <= FieldType::kF64 ? widen(0.0).index() : widen("").index();
}

}  // namespace

Entry::Entry(const TraceRecord& record)
    : event(record.event),
      utc_ns(record.utc_ns),
      context(record.context),
      context_id(record.context_id),
      cut(record.cut),
      client(record.client) {
  fields.reserve(record.fields.size());
  for (const FieldValue& field : record.fields) {
    fields.push_back(std::visit([](auto value) { return owned(value); }, field));
  }
}

std::string context_name(TraceContext context, std::uint32_t id) {
  return fmt::format("{} {}", context == TraceContext::kTask ? "task" : "CPU", id);
}

std::string quoted(std::string_view text) {
  constexpr std::size_t kMostShown = 48;
  std::string out = "\"";
  for (const unsigned char byte : text.substr(0, kMostShown)) {
    const bool plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
    out += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\x{:02x}", byte);
  }
  return fmt::format("{}\"{} ({} bytes)", out, text.size() > kMostShown ? "..." : "", text.size());
}

void require_well_formed(const TraceRecord& record) {
  const EventInfo* event = record.event;
  require(std::ranges::find(events::kCatalogue, event) != events::kCatalogue.end(),
          "a record's event is not one of events::kCatalogue");
  require(record.fields.size() == event->fields.size(), "'{}' has {} fields, but came back with {}",
          event->name, event->fields.size(), record.fields.size());
  for (std::size_t at = 0; at < record.fields.size(); ++at) {
    require(record.fields[at].index() == kind_of(event->fields[at].type),
            "field '{}' of '{}' came back as another kind of FieldValue than widen() gives",
            event->fields[at].name, event->name);
  }
}

void need_interface(bool has_it, bool promised, std::string_view lack) {
  if (has_it) return;
  if (promised) fail_with(lack);
  skip(lack);
}

void require_same(const Entry& emitted, const Entry& read, std::size_t position) {
  const auto differs = [&](std::string_view how) {
    fail("event {} of {} ('{}') {}", position, context_name(emitted.context, emitted.context_id),
         emitted.event->name, how);
  };
  if (read.event != emitted.event) differs(fmt::format("came back as '{}'", read.event->name));
  if (read.context != emitted.context || read.context_id != emitted.context_id) {
    differs("came back in " + context_name(read.context, read.context_id));
  }
  for (std::size_t at = 0; at < emitted.fields.size(); ++at) {
    if (same_value(emitted.fields[at], read.fields[at])) continue;
    differs(fmt::format("had {} = {}, but came back with {}", emitted.event->fields[at].name,
                        value_text(emitted.fields[at]), value_text(read.fields[at])));
  }
  if (read.cut != emitted.cut) {
    differs(read.cut ? "is whole, but marked as cut" : "was cut, and is not marked as cut");
  }
  if (read.client != emitted.client) {
    differs(fmt::format("had the client {}, but came back with {}", quoted(emitted.client),
                        quoted(read.client)));
  }
}

Script::Script(const TracerPlugin& plugin)
    : tracer_(plugin.start(roomy_budget(), {})),
      cpu_(pin_to(cpu_at(0))),
      writer_(tracer_->attach_thread()) {
  writer_->switch_task(kTask);
}

void Script::emit(const EventInfo& event, std::span<const FieldValue> fields) {
  expect(event, fields);
  writer_->emit(TraceContext::kTask, event, fields.data());
  writer_->emit(TraceContext::kCpu, event, fields.data());
}

void Script::expect(const EventInfo& event, std::span<const FieldValue> fields) {
  expected_[0].emplace_back(TraceRecord{&event, fields, 0, TraceContext::kTask, kTask});
  expected_[1].emplace_back(TraceRecord{&event, fields, 0, TraceContext::kCpu, cpu_});
}

std::vector<Entry> Script::require_all(std::optional<Tolerance> allow) {
  stage("reading back");
  std::array<std::vector<Entry>, 2> read;
  totals_ = tracer_->read_back([&](const TraceRecord& record) {
    require_well_formed(record);
    read[record.context == TraceContext::kTask ? 0 : 1].emplace_back(record);
  });
  for (std::size_t side = 0; side < read.size(); ++side) {
    require(
        read[side].size() == expected_[side].size(),
        "{} events were emitted for the {} with room to spare, but {} came back ({} reported lost)",
        expected_[side].size(), side == 0 ? "task" : "CPU", read[side].size(), totals_.lost_events);
    for (std::size_t at = 0; at < read[side].size(); ++at) {
      Entry emitted = expected_[side][at];
      if (allow && emitted.event == read[side][at].event) (*allow)(emitted, read[side][at]);
      require_same(emitted, read[side][at], at);
    }
  }
  require(totals_.lost_events == 0 && totals_.aged_out_events.value_or(0) == 0,
          "every event came back, but {} are reported lost and {} aged out", totals_.lost_events,
          totals_.aged_out_events.value_or(0));
  std::ranges::move(read[1], std::back_inserter(read[0]));
  return std::move(read[0]);
}

}  // namespace tare::conformance::tracers
