#include "reports/traces/profile/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "reports/traces/decode/field_text.h"
#include "reports/traces/decode/json_text.h"
#include "reports/traces/decode/notices.h"
#include "reports/traces/decode/scopes.h"
#include "reports/traces/decode/writers.h"
#include "reports/traces/profile/call_times.h"
#include "reports/traces/profile/flow.h"
#include "reports/traces/profile/kw_folder.h"
#include "runtime/base/errors.h"

namespace tare::profile {
namespace {

using decode::CallSink;
using decode::Output;

// Sends every call to a sink. It may be called again, and sends the same calls.
using CallReader = FunctionRef<void(CallSink&)>;

void write_summary(const CallTimes& times, Output& output) {
  for (const FunctionTime& function : times.summary()) {
    decode::append_without_commas(output.buffer(), function.name);
    output.buffer() += fmt::format(",{}\n", function.self_ns);
    output.flush_if_full();
  }
}

// The folded format has no escape for ';', its separator, so a name's become ':'.
void write_folded(const CallTimes& times, Output& output) {
  std::string& out = output.buffer();
  times.for_each_stack([&](std::span<const std::string_view> stack, Nanoseconds self_ns) {
    for (const std::string_view name : stack) {
      std::replace_copy(name.begin(), name.end(), std::back_inserter(out), ';', ':');
      out += ';';
    }
    out.back() = ' ';
    out += fmt::format("{}\n", self_ns);
    output.flush_if_full();
  });
}

void write_json_times(const Request& request, const CallTimes& times, Output& output) {
  std::string& out = output.buffer();
  const auto start_item = [&](bool& first) {
    output.flush_if_full();
    out += std::exchange(first, false) ? "\n" : ",\n";
  };
  if (bool first = true; request.summary) {
    out += R"("summary":[)";
    for (const FunctionTime& function : times.summary()) {
      start_item(first);
      out += fmt::format(R"({{"name":{},"self_ns":{},"total_ns":{},"calls":{}}})",
                         decode::json_string(function.name), function.self_ns, function.total_ns,
                         function.calls);
    }
    out += "\n],";
  }
  if (bool first = true; request.folded) {
    out += R"("stacks":[)";
    times.for_each_stack([&](std::span<const std::string_view> stack, Nanoseconds self_ns) {
      start_item(first);
      out += fmt::format(R"({{"stack":{},"self_ns":{}}})", decode::json_strings(stack), self_ns);
    });
    out += "\n],";
  }
}

// `about` is the members that say what was read.
void write_json(const Request& request, std::string_view about, CallReader read,
                const CallTimes& times, const std::vector<std::string>& notices, Output& output) {
  std::string& out = output.buffer();
  out += fmt::format(R"({{"format":"tare-profile","version":1,{},)", about);
  if (request.full) {
    out += R"("threads":[)";
    FlowJson flow(output);
    read(flow);
    out += "\n],";
  }
  write_json_times(request, times, output);
  const CallTotals& totals = times.totals();
  out += fmt::format(R"("totals":{{"threads":{},"rows":{},"open_calls":{},"unmatched_returns":{},)"
                     R"("backward_steps":{}}},"notices":{}}})"
                     "\n",
                     totals.threads, totals.rows, totals.open_calls, totals.unmatched_returns,
                     totals.backward_steps, decode::json_strings(notices));
}

void add_row_notices(const CallTotals& totals, std::vector<std::string>& notices) {
  decode::add_count_notice(totals.open_calls,
                           "call(s) are still open, and are timed up to their thread's last row",
                           notices);
  decode::add_count_notice(totals.unmatched_returns,
                           "return(s) have no open call, so the time before goes to nobody",
                           notices);
  decode::add_count_notice(totals.backward_steps,
                           "row(s) are earlier than the row before, which gives negative times",
                           notices);
}

// `times` has already read every row, so a bad row cannot stop the output halfway.
void write_profile(const Request& request, std::string_view about, CallReader read,
                   const CallTimes& times, std::vector<std::string>& notices) {
  add_row_notices(times.totals(), notices);
  try {
    Output output;
    if (request.input.json_document) {
      write_json(request, about, read, times, notices, output);
    } else {
      if (FlowText flow(output); request.full) read(flow);
      if (request.summary) write_summary(times, output);
      if (request.folded) write_folded(times, output);
    }
    output.finish();
  } catch (const decode::PipeClosed&) {
    return;  // The notices still hold for what was read.
  }
}

decode::DecodeResult profile_kw(const Request& request) {
  const decode::Request& input = request.input;
  if (!input.tasks.empty() || input.since || input.until || input.last) {
    throw UsageError("--task, --since, --until and --last are for a compact trace",
                     "for one thread of a kw folder, name its file");
  }
  if (input.paths.size() > 1) {
    throw UsageError("a kw folder can't be merged with anything else", "give it alone");
  }
  const KwFolder folder(input.paths.front());
  CallTimes times(request.folded);
  folder.read(times);
  decode::DecodeResult result{.notices = folder.notices()};
  write_profile(
      request, R"("source":"kw")", [&](CallSink& sink) { folder.read(sink); }, times,
      result.notices);
  return result;
}

decode::DecodeResult profile_compact(const Request& request) {
  decode::Filters filters = decode::parse_filters(request.input);
  const decode::Inputs inputs =
      decode::open_traces(request.input.paths, request.input.symbol_folders);
  const decode::Events events(inputs.traces, compact::Order::kByTime, std::move(filters));
  const decode::ScopeCalls calls(events);
  decode::DecodeResult result{inputs.notices, inputs.is_damaged()};
  std::vector<std::string>& notices = result.notices;
  for (std::size_t trace = 0; trace < inputs.traces.size(); ++trace) {
    const compact::Totals& totals = events.reader(trace).totals();
    if (totals.aged_out_events != 0 || totals.lost_events != 0) {
      notices.push_back(fmt::format(
          "this is part of the run{}: {} events are readable, {} aged out and {} were lost",
          events.is_merged() ? " of " + decode::label_of(events.reader(trace).info()) : "",
          totals.readable_events, totals.aged_out_events, totals.lost_events));
    }
    decode::add_batch_notice(events, trace, notices);
    decode::add_thread_notices(events, trace, notices);
  }
  CallTimes times(request.folded);
  const std::vector<std::string> repairs = calls.send(times).notices();
  notices.insert(notices.end(), repairs.begin(), repairs.end());
  decode::add_damage_notices(inputs, notices);
  write_profile(
      request, R"("source":"compact","live_threads":)" + decode::live_threads_json(events),
      [&](CallSink& sink) { calls.send(sink); }, times, notices);
  return result;
}

}  // namespace

decode::DecodeResult profile(const Request& request) {
  if (!request.full && !request.summary && !request.folded) {
    throw UsageError("profile needs --full, --summary or --folded", "see tare profile --help");
  }
  if (request.folded && (request.full || request.summary) && !request.input.json_document) {
    throw UsageError("--folded is for other tools to read, so it can't share their input",
                     "give it alone, or add --json");
  }
  return std::ranges::any_of(request.input.paths, is_kw_path) ? profile_kw(request)
                                                              : profile_compact(request);
}

}  // namespace tare::profile
