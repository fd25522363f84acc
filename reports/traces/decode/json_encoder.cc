// A slice is written when it ends, as one event with its duration.
#include <fmt/core.h>

#include <utility>

#include "reports/traces/decode/field_text.h"
#include "reports/traces/decode/json_text.h"
#include "reports/traces/decode/timeline_encoders.h"
#include "reports/traces/decode/times.h"

namespace tare::decode {
namespace {

void append_microseconds(std::string& out, std::uint64_t ns) {
  append_decimal(out, ns / 1000);
  append_thousandths(out, ns % 1000);
  // Perfetto multiplies the double by 1000 and truncates. Where that would lose a nanosecond, and
  // so could put a slice's last child outside it, a tenth of one is added.
  const auto exact = static_cast<double>(ns);
  if (exact / 1000 * 1000 < exact) out += '1';
}

// Appends members to the object that `out` ends in.
void append_members(std::string& out, Args args) {
  for (const Arg& arg : args) {
    out.append(out.back() == '{' ? "\"" : ",\"").append(arg.key).append("\":");
    append_json_value(out, arg.type, arg.value);
  }
}

class JsonEncoder final : public TimelineEncoder {
 public:
  JsonEncoder(const Names& names, std::string metadata, Output& output)
      : names_(names), metadata_(std::move(metadata)), output_(output), out_(output.buffer()) {}

  void start(std::span<const Process> processes, std::span<const Track* const> tracks,
             std::uint64_t zero_utc_ns) override {
    metadata_ += fmt::format(R"(,"time_zero":"{}")", UtcFormatter()(zero_utc_ns));
    out_ += R"({"traceEvents":[)";
    for (std::size_t at = 0; at < processes.size(); ++at) {
      describe("process", processes[at].pid, processes[at].pid, processes[at].name, at);
    }
    for (const Track* track : tracks) {
      describe("thread", track->pid, track->tid, track->name, track->tid);
      places_.resize(track->tid + 1);
      places_[track->tid] =
          fmt::format(R"("cat":"tare","pid":{},"tid":{},"ts":)", track->pid, track->tid);
    }
  }

  void begin(const Track& /*track*/, const Slice& /*slice*/) override {}

  void end(const Track& track, const Slice& slice, std::uint64_t ns, Args args) override {
    start_event(R"({"ph":"X",)", track, slice.begin_ns);
    append_microseconds(out_.append(R"(,"dur":)"), ns - slice.begin_ns);
    finish_event(slice.name, slice.arg ? Args(&*slice.arg, 1) : Args(), args, {});
  }

  void instant(const Track& track, std::uint64_t ns, NameId name, Args args, Args fields) override {
    start_event(R"({"ph":"I","s":"t",)", track, ns);
    finish_event(name, args, {}, fields);
  }

  void counter(const Track& track, std::uint64_t ns, NameId name, Args values) override {
    start_event(R"({"ph":"C",)", track, ns);
    finish_event(name, values, {}, {});
  }

  void finish() override { out_ += fmt::format("\n],\"metadata\":{{{}}}}}\n", metadata_); }

 private:
  void describe(std::string_view kind, std::uint32_t pid, std::uint32_t tid,
                const std::string& name, std::size_t rank) {
    const auto add = [&](std::string_view key, const std::string& value) {
      out_ += fmt::format(R"({0}{{"ph":"M","cat":"__metadata","pid":{1},"tid":{2},"ts":0,)"
                          R"("name":"{3}_{4}","args":{{"{4}":{5}}}}})",
                          std::exchange(separator_, ",\n"), pid, tid, kind, key, value);
    };
    add("name", json_string(name));
    add("sort_index", std::to_string(rank));
    output_.flush_if_full();
  }

  void start_event(std::string_view opening, const Track& track, std::uint64_t ns) {
    out_.append(",\n").append(opening).append(places_[track.tid]);
    append_microseconds(out_, ns);
  }

  void finish_event(NameId name, Args args, Args more_args, Args fields) {
    while (name_members_.size() <= name) {
      name_members_.push_back(R"(,"name":)" + json_string(names_[name_members_.size()]));
    }
    out_ += name_members_[name];
    if (!args.empty() || !more_args.empty()) {
      append_members(out_.append(R"(,"args":{)"), args);
      append_members(out_, more_args);
      if (!fields.empty()) {
        append_members(out_.append(R"(,"fields":{)"), fields);
        out_ += '}';
      }
      out_ += '}';
    }
    out_ += '}';
    output_.flush_if_full();
  }

  const Names& names_;
  std::string metadata_;
  Output& output_;
  std::string& out_;
  const char* separator_ = "\n";
  // The text that events share, escaped once.
  std::vector<std::string> places_;        // By tid.
  std::vector<std::string> name_members_;  // By name.
};

}  // namespace

std::unique_ptr<TimelineEncoder> json_encoder(const Names& names, std::string metadata,
                                              Output& output) {
  return std::make_unique<JsonEncoder>(names, std::move(metadata), output);
}

}  // namespace tare::decode
