// These mutants leave the runtime's code alone. Each stands between the runtime and the sink, and
// turns the hits into those that a runtime with the bug would fire.
#include <atomic>

#include "harness/conformance/mutants/probes/runtimes.h"
#include "tracers/sinks/count_sink.h"

namespace tare::conformance::probes {
namespace {

ProbeAttachment::Callback listener_callback = nullptr;
std::atomic<void*> listener = nullptr;

void pass_on(const ProbeHit& hit) noexcept {
  if (void* to = listener) listener_callback(to, hit);
}

using Rewrite = void (*)(ProbeHit hit);
Rewrite rewrite = nullptr;

std::shared_ptr<void> attach_rewritten(ProbeAttachment::Callback on_hit, void* to) {
  listener_callback = on_hit;
  listener = to;
  return std::make_shared<ProbeAttachment>(
      [](void*, const ProbeHit& hit) noexcept { rewrite(hit); }, nullptr);
}

// Detaching only clears a pointer: it neither lowers the semaphores nor waits.
std::shared_ptr<void> attach_for_good(ProbeAttachment::Callback on_hit, void* to) {
  static const ProbeAttachment kForGood([](void*, const ProbeHit& hit) noexcept { pass_on(hit); },
                                        nullptr);
  listener_callback = on_hit;
  listener = to;
  return {to, [](void*) { listener = nullptr; }};
}

void lose_first_hit(ProbeHit hit) {
  thread_local bool registered = false;
  if (std::exchange(registered, true)) pass_on(hit);
}

void end_before_sweeping(ProbeHit hit) {
  if (hit.probe != Probe::gc__end) pass_on(hit);
  if (hit.probe == Probe::gc__sweep_begin) pass_on({Probe::gc__end, {}});
}

void stop_the_world_twice(ProbeHit hit) {
  if (hit.probe != Probe::gc__stop_the_world) pass_on(hit);
  if (hit.probe == Probe::gc__pause__stopped) pass_on({Probe::gc__stop_the_world, {}});
}

void count_marked_words(ProbeHit hit) {
  if (hit.probe == Probe::gc__mark_end) hit.arguments[0] /= sizeof(void*);
  pass_on(hit);
}

void never_end_later_pauses(ProbeHit hit) {
  thread_local bool is_later = false;
  if (hit.probe == Probe::gc__pause__begin) is_later = hit.arguments[0] == 1;
  if (hit.probe != Probe::gc__pause__end || !is_later) pass_on(hit);
}

template <Probe kProbe>
void swap_arguments(ProbeHit hit) {
  if (hit.probe == kProbe) std::swap(hit.arguments[0], hit.arguments[1]);
  pass_on(hit);
}

void name_last_pauses_late_task(ProbeHit hit) {
  static std::atomic<std::uint64_t> earlier = 0;
  if (hit.probe == Probe::gc__pause__stopped) hit.arguments[1] = earlier.exchange(hit.arguments[1]);
  pass_on(hit);
}

template <Probe kProbe>
void never_fire(ProbeHit hit) {
  if (hit.probe != kProbe) pass_on(hit);
}

void start_at_every_run(ProbeHit hit) {
  if (hit.probe != Probe::rt__start__task) pass_on(hit);
  if (hit.probe == Probe::rt__run__task) pass_on({Probe::rt__start__task, hit.arguments});
}

void name_outgoing_task(ProbeHit hit) {
  thread_local std::uint64_t outgoing = 0;
  if (hit.probe == Probe::rt__run__task) std::swap(hit.arguments[0], outgoing);
  pass_on(hit);
}

void requeue_silently(ProbeHit hit) {
  thread_local ProbeHit previous{};
  const ProbeHit before = std::exchange(previous, hit);
  const bool is_yield = hit.probe == Probe::rt__taskq__insert &&
                        before.probe == Probe::rt__pause__task &&
                        before.arguments[0] == hit.arguments[1];
  if (!is_yield) pass_on(hit);
}

void name_the_waker(ProbeHit hit) {
  thread_local std::uint64_t own_worker = 0;
  if (hit.probe == Probe::rt__taskq__get) own_worker = hit.arguments[0];
  if (hit.probe == Probe::rt__sleep__check__wake) hit.arguments[0] = own_worker;
  pass_on(hit);
}

}  // namespace

void add_runtime_mutants(Program& program) {
  const auto on = [](const char* name, SinkPlugin::Attach attach) {
    std::unique_ptr<SinkPlugin> plugin = probe_sink_plugin<CountSink>(name);
    plugin->attach = attach;
    return plugin;
  };
  program.add_mutant(on("detaches-by-pointer", attach_for_good),
                     {"detaching clears a pointer, and neither lowers the semaphores nor waits",
                      {"idle_computes_nothing", "detaching_awaits_calls"}});
  const auto add = [&](const char* name, Rewrite how, const char* text, const char* check) {
    program.add_mutant(on(name, attach_rewritten), {text, {check}, [how] { rewrite = how; }});
  };
  add("loses-first-hit", lose_first_hit, "a thread's first hit only registers it",
      "attaches_in_mid_run");
  add("ends-before-sweeping", end_before_sweeping, "gc__end fires before a lazy sweep",
      "phases_in_order");
  add("stops-the-world-twice", stop_the_world_twice, "gc__stop_the_world fires for every pause",
      "phases_in_order");
  add("marks-words", count_marked_words, "gc__mark_end counts words", "marked_bytes_are_live");
  add("later-pause-never-ends", never_end_later_pauses, "only a cycle's first pause fires its end",
      "pauses_pair");
  add("live-for-used", swap_arguments<Probe::gc__pause__end>, "live and used bytes are swapped",
      "pause_arguments");
  add("stale-late-task", name_last_pauses_late_task, "the late task is the last pause's",
      "late_task_is_named");
  add("assist-never-ends", never_fire<Probe::gc__assist__end>,
      "an assist returns before its closing probe", "assists_and_slices_pair");
  add("sweep-never-ends", never_fire<Probe::gc__lazy__sweep__end>,
      "an allocating thread's sweep returns before its closing probe", "assists_and_slices_pair");
  add("silent-finalizers", never_fire<Probe::gc__finalizer>, "a batch of finalizers fires nothing",
      "finalizer_batches");
  add("starts-at-every-run", start_at_every_run, "a task starts whenever it is resumed",
      "task_life_cycle");
  add("child-for-parent", swap_arguments<Probe::rt__new__task>, "parent and child are swapped",
      "spawn_names_parent");
  add("names-outgoing-task", name_outgoing_task, "a switch names the task that ran before",
      "running_task_is_named");
  add("silent-yield", requeue_silently, "a yield queues its task without a hit",
      "queued_before_taken");
  add("names-the-waker", name_the_waker, "a wake-up names the waker, not the sleeper",
      "wakes_follow_sleeps");
}

}  // namespace tare::conformance::probes
