#include "tracers/compact/adapter/compact_tracer.h"

#include <valgrind/valgrind.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <stdexcept>

#include "runtime/base/errors.h"
#include "runtime/probes/probes.h"
#include "tare/metric_table.h"
#include "tracers/compact/adapter/slice_cost.h"
#include "tracers/compact/reader/reader.h"
#include "tracers/compact/rseq_stand_in.h"
#include "tracers/compact/system.h"

namespace tare {
namespace {

// The choice's index; the first if the caller has not declared the tracer's parameters.
std::size_t choice_or_first(const Settings& settings, std::string_view name,
                            const std::vector<std::string_view>& choices) {
  return settings.has(name) ? settings.choice(name, choices) : 0;
}

static_assert(events::ScopeEntry::kInfo.name == compact::kScopeEntryName &&
              events::ScopeReturn::kInfo.name == compact::kScopeReturnName);

// Null for the event that gives a trigger's reason.
const EventInfo* catalogue_entry(const compact::Source& source) {
  if (source.name == compact::kTriggerName) return nullptr;
  if (source.file == compact::kProbeFile) return &events::ProbeFired::kInfo;
  for (const EventInfo* info : events::kCatalogue) {
    if (info->name == source.name) return info;
  }
  throw std::logic_error("the event '" + source.name + "' is not in the catalogue");
}

FieldValue contract_value(compact::Type type, const compact::Value& value) {
  if (type <= compact::Type::kU64) return value.bits;
  if (type <= compact::Type::kI64) return value.as_signed();
  if (type <= compact::Type::kF64) return value.as_double();
  return value.bytes;
}

void read_events(const compact::Reader& reader,
                 FunctionRef<void(const TraceRecord&, bool pinned)> visit) {
  const compact::Totals& totals = reader.totals();
  if (!totals.damage.empty()) throw std::logic_error("corrupt trace: " + totals.damage.front());
  std::vector<const EventInfo*> infos;
  for (const compact::Source& source : reader.sources()) infos.push_back(catalogue_entry(source));

  std::array<FieldValue, compact::kMaxFields> fields;
  reader.read(compact::Order::kByTime, [&](const compact::Record& record) {
    const EventInfo* event = infos[record.source->index];
    if (event == nullptr) return;
    const bool on_cpu = record.context == compact::Context::kCpu;
    TraceRecord result{.event = event,
                       .fields = std::span(fields).first(event->fields.size()),
                       .utc_ns = record.utc_ns,
                       .context = on_cpu ? TraceContext::kCpu : TraceContext::kTask,
                       .context_id = record.context_id};
    for (std::size_t at = 0; at < event->fields.size(); ++at) {
      fields[at] = contract_value(record.source->fields[at].type, record.values[at]);
      result.cut |= record.values[at].cut;
    }
    result.client = record.client_name;
    visit(result, record.pinned);
  });
}

// The contract allows no gap in a task's events, so pinned ones count as aged out.
TraceTotals read_all(const compact::Reader& reader, TraceVisitor visit) {
  read_events(reader, [&](const TraceRecord& record, bool pinned) {
    if (!pinned) visit(record);
  });
  const compact::Totals& totals = reader.totals();
  return {totals.occupied_bytes, totals.lost_events, totals.aged_out_events + totals.pinned_events};
}

// The mutex guards the two containers.
std::mutex unnumbered_mutex;
std::map<compact::Client, std::uint32_t> unnumbered_ids;
std::vector<const compact::Client*> unnumbered_clients;

std::string flight_file_in(const std::string& folder) { return folder + "/flight.trace"; }

}  // namespace

std::vector<Parameter> CompactTracerBase::parameters() {
  return {
      {"tracing", "on or off: the module's run-time switch", "on"},
      {"backing", "memory, or file for a flight file in $TMPDIR", "memory"},
      {"slice", "after the workload, time the page allocator alone on slices of this size", ""}};
}

void CompactTracerBase::report(std::vector<Metric>& metrics) const {
  if (slice_bytes_ == 0) return;
  metrics.push_back(
      metrics::kNsPerSlice.of(compact::ns_per_slice(options_.budget_bytes, slice_bytes_)));
  metrics.back().note = "a slice is only allocated: no clock is read for it, and nothing is stored";
}

CompactTracerBase::CompactTracerBase(const TracerConfig& config)
    : options_{.name = "tare",
               .budget_bytes = config.budget_bytes,
               .enabled = choice_or_first(config.settings, "tracing", {"on", "off"}) == 0} {
  // The harness sets this variable for a simulation, if a timed repetition would have rseq.
  if (RUNNING_ON_VALGRIND != 0 && std::getenv("TARE_RSEQ_STAND_IN") != nullptr) {
    compact::use_rseq_stand_in();
  }
  if (config.settings.has("slice") && !config.settings.text("slice").empty()) {
    slice_bytes_ = config.settings.bytes("slice", 4, compact::kMostSliceBytes);
  }
  if (!config.trigger_folder.empty())
    options_.triggers.path = config.trigger_folder + "/trigger.trace";
  if (!config.crash_folder.empty()) {
    options_.flight_file = flight_file_in(config.crash_folder);
    return;
  }
  if (choice_or_first(config.settings, "backing", {"memory", "file"}) == 0) return;
  options_.flight_file = flight_file_in(folder_.emplace().path());
}

CompactTracerBase::~CompactTracerBase() {
  unnumbered_clients = {};
  unnumbered_ids = {};
}

std::uint32_t CompactTracerBase::contract_id(const compact::Client& client) {
  if (client.id() != compact::kUnnumberedClient) return client.id();
  const compact::SignalSafeLock lock(unnumbered_mutex);
  const auto [entry, is_new] =
      unnumbered_ids.emplace(client, compact::kUnnumberedClient + unnumbered_clients.size());
  if (is_new) unnumbered_clients.push_back(&entry->first);
  return entry->second;
}

const compact::Client& CompactTracerBase::unnumbered_client(std::uint32_t id) noexcept {
  const compact::SignalSafeLock lock(unnumbered_mutex);
  return *unnumbered_clients[id - compact::kUnnumberedClient];
}

compact::Site& CompactTracerBase::site_for(const events::ProbeFired& event) noexcept {
  static constinit auto sites = [] {
    std::array<compact::Site, kProbeNames.size()> all;
    for (std::size_t probe = 0; probe < all.size(); ++probe) {
      all[probe] = {.file = compact::kProbeFile,
                    .format = events::ProbeFired::kInfo.format,
                    .name = kProbeNames[probe],
                    .field_names = kFieldNames<events::ProbeFired>};
    }
    return all;
  }();
  return event.probe < sites.size() ? sites[event.probe] : site_of<events::ProbeFired>;
}

void CompactTracerBase::dump_module(const compact::ModuleBase& module, const std::string& path) {
  if (!module.dump(path.c_str())) {
    throw UsageError(path + ": cannot write the trace: " + std::strerror(errno));
  }
}

TraceTotals CompactTracerBase::read_module(const compact::ModuleBase& module, TraceVisitor visit) {
  return read_all(compact::Reader(module), visit);
}

void CompactTracerBase::read_module_threads(const compact::ModuleBase& module,
                                            FunctionRef<void(const TraceThread&)> visit) {
  const compact::Reader reader(module);
  std::map<TaskId, std::uint64_t> events_left;
  read_events(reader, [&](const TraceRecord& record, bool /*pinned*/) {
    if (record.context == TraceContext::kTask) ++events_left[record.context_id];
  });
  const std::vector<compact::ThreadInfo> threads = reader.threads();
  read_events(reader, [&](const TraceRecord& record, bool /*pinned*/) {
    if (record.context != TraceContext::kTask || --events_left[record.context_id] > 0) return;
    for (const compact::ThreadInfo& thread : threads) {
      if (!thread.live || thread.task != record.context_id) continue;
      std::vector<std::string_view> scopes;
      scopes.reserve(thread.open_scopes.size());
      for (const compact::OpenScope& scope : thread.open_scopes) scopes.emplace_back(scope.name);
      visit({thread.name, scopes, &record});
    }
  });
}

TraceTotals CompactTracerBase::read_saved(const std::string& path, TraceVisitor visit) {
  return read_all(compact::Reader(path), visit);
}

TraceTotals CompactTracerBase::read_after_crash(const std::string& folder, TraceVisitor visit) {
  return read_all(compact::Reader(flight_file_in(folder)), visit);
}

}  // namespace tare
