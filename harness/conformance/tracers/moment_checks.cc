// Checks that a flight recorder keeps what explains a hang or a slow request.
#include <pthread.h>

#include <algorithm>
#include <deque>
#include <map>

#include "harness/conformance/check.h"
#include "harness/conformance/tracers/checks.h"
#include "harness/conformance/tracers/cpus.h"
#include "harness/conformance/tracers/oracle.h"
#include "harness/conformance/tracers/script.h"
#include "harness/conformance/tracers/scripted_thread.h"
#include "runtime/base/paths.h"

namespace tare::conformance::tracers {
namespace {

void emit_scope(AnyWriter& writer, const EventInfo& event, std::string_view name) {
  const FieldValue field = name;
  writer.emit(TraceContext::kTask, event, &field);
}

// Two threads that emit in turns, with a tracer that saves its triggers.
class TriggeredRun {
 public:
  static constexpr std::uint32_t kEventsPerTurn = 10;

  explicit TriggeredRun(const Tested& plugin) : plugin_(plugin) {
    need_interface(plugin.read_saved != nullptr, plugin.declared.saves_triggers,
                   "it has no trigger and read_saved");
    tracer_ = plugin.start_with({.budget_bytes = tight_budget(), .trigger_folder = folder_.path()});
    writer_ = attach_as(*tracer_, 1);
    other_.emplace(cpu_at(1), *tracer_, 2);
  }

  bool take_turns_and_trigger() {
    other_->run([&] { streams_[1]->emit(other_->writer(), kEventsPerTurn); });
    streams_[0]->emit(*writer_, kEventsPerTurn);
    const bool accepted = tracer_->trigger();
    if (accepted) accepted_.push_back(streams_[0]->emitted);
    return accepted;
  }

  void overfill() { flood_.emit(*writer_, marks_to_fill(tight_budget(), 6)); }

  // Ends the tracer, and returns how many files it has left.
  std::size_t require_accepted_are_saved() {
    other_.reset();
    writer_.reset();
    tracer_.reset();
    const std::vector<std::string> files = folder_entries(folder_.path());
    for (const std::string& file : files) {
      const Readout saved = oracle_.read(
          [&](TraceVisitor visit) { return plugin_.read_saved(folder_ / file, visit); });
      std::erase_if(accepted_, [&](std::uint32_t end) {
        return std::ranges::all_of(streams_, [&](const Stream* stream) {
          return std::ranges::count_if(saved.of(*stream), [&](std::uint32_t number) {
                   return number < end && number + kEventsPerTurn >= end;
                 }) == kEventsPerTurn;
        });
      });
    }
    require(accepted_.empty(),
            "for {} trigger(s) that returned true, none of the {} file(s) has both threads' last "
            "{} events",
            accepted_.size(), files.size(), kEventsPerTurn);
    return files.size();
  }

 private:
  const Tested& plugin_;
  const ScratchFolder folder_;
  std::unique_ptr<AnyTracer> tracer_;
  std::unique_ptr<AnyWriter> writer_;
  std::optional<ScriptedThread> other_;
  Oracle oracle_;
  std::array<Stream*, 2> streams_{&oracle_.for_task(1), &oracle_.for_task(2)};
  Stream& flood_ = oracle_.for_task(1, MarkSize::kLong);
  std::vector<std::uint32_t> accepted_;  // How many marks each stream had at the time.
};

}  // namespace

void blocked_threads_are_kept(const Tested& plugin) {
  need_interface(plugin.has_threads, plugin.declared.keeps_blocked_threads,
                 "it has no read_threads");
  constexpr std::uint32_t kThreads = 4;
  const auto tracer = plugin.start(tight_budget(), {});
  std::deque<ScriptedThread> threads;
  std::map<std::string, std::string> expected;  // By the thread's name.
  for (std::uint32_t depth = 0; depth < kThreads; ++depth) {
    const std::string name = fmt::format("blocked-{}", depth);
    ScriptedThread& thread = threads.emplace_back(cpu_at(depth));
    thread.run([&] {
      pthread_setname_np(pthread_self(), name.c_str());
      thread.attach(*tracer, 10 + depth);
      for (std::uint32_t level = 0; level <= depth; ++level) {
        emit_scope(thread.writer(), events::ScopeEntry::kInfo, "closed");
        emit_scope(thread.writer(), events::ScopeReturn::kInfo, "closed");
        if (level == depth) break;
        const std::string scope = fmt::format("open-{}-{}", depth, level);
        emit_scope(thread.writer(), events::ScopeEntry::kInfo, scope);
        expected[name] += scope + ", ";
      }
      const std::array fields{widen(depth), widen(7U)};
      thread.writer().emit(TraceContext::kTask, events::Ints::kInfo, fields.data());
      expected[name] += fmt::format("then ints {} of task {}", depth, 10 + depth);
    });
  }
  Oracle oracle;
  const auto writer = attach_as(*tracer, 1);
  oracle.for_task(1, MarkSize::kLong).emit(*writer, marks_to_fill(tight_budget(), 6));

  std::map<std::string, std::string> found;
  tracer->read_threads([&](const TraceThread& thread) {
    std::string& text = found[std::string(thread.name)];
    for (const std::string_view scope : thread.open_scopes) text += fmt::format("{}, ", scope);
    const TraceRecord* const last = thread.last_event;
    if (last == nullptr || last->event != &events::Ints::kInfo) return;
    require_well_formed(*last);
    text += fmt::format("then ints {} of task {}", std::get<std::uint64_t>(last->fields[0]),
                        last->context_id);
  });
  for (const auto& [name, text] : expected) {
    require(found.contains(name), "the blocked thread '{}' is not among those read back", name);
    require(found[name] == text, "the thread '{}' should have {}, but has {}", name, quoted(text),
            quoted(found[name]));
  }
}

void trigger_saves_every_thread(const Tested& plugin) {
  TriggeredRun run(plugin);
  require(run.take_turns_and_trigger(), "the first trigger was refused");
  run.overfill();
  run.require_accepted_are_saved();
}

void triggers_are_kept_or_refused(const Tested& plugin) {
  TriggeredRun run(plugin);
  int accepted = 0;
  for (int round = 0; round < 300; ++round) accepted += run.take_turns_and_trigger();
  const std::size_t files = run.require_accepted_are_saved();
  require(files <= 100, "300 triggers left {} files", files);
  observe(fmt::format("{} were saved, in {} file(s)", accepted, files));
}

}  // namespace tare::conformance::tracers
