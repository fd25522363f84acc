// Short compile errors for a type that doesn't meet its contract. A failed concept prints pages, so
// each requirement has a one-line message here. Instantiating OfTracer, OfCollector, OfWorkload or
// OfProbeSink reports every unmet requirement. Each condition is a named constant, because the
// compiler would explain an inline one at length.
//
// An optional member with the right name and the wrong signature is an error too. tare would
// otherwise ignore it, and a collector whose barrier is never called frees live objects.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "tare/collector.h"
#include "tare/probe_sink.h"
#include "tare/tracer.h"
#include "tare/workload.h"

namespace tare::contract {

template <class Promises, class P>
constexpr Promises promises_of() {
  if constexpr (requires { Promises{P::kPromises}; }) return P::kPromises;
  return {};
}

template <class P>
struct OfAnyPlugin {
  static constexpr bool kParameters = !requires { &P::parameters; } || requires {
    { P::parameters() } -> std::convertible_to<std::vector<Parameter>>;
  };
  static_assert(kParameters, "parameters must be: static std::vector<Parameter> parameters()");
  static constexpr bool kReport =
      !requires { &P::report; } || requires(const P& plugin, std::vector<Metric>& metrics) {
        plugin.report(metrics);
      } || requires(const P& plugin, std::vector<Series>& series) { plugin.report(series); };
  static_assert(kReport, "report must be: void report(std::vector<Metric>&) const, or of Series");
};

template <class P>
struct OfSummarised : OfAnyPlugin<P> {
  static constexpr bool kSummary = requires { std::string_view{P::kSummary}; };
  static_assert(kSummary, "a plug-in needs: static constexpr std::string_view kSummary");
};

template <class T>
struct OfWriter {
  static_assert(sizeof(T) == 0, "a tracer needs a nested type Writer");
};

template <class T>
  requires requires { typename T::Writer; }
struct OfWriter<T> {
  using Writer = typename T::Writer;

  static constexpr bool kAttach = requires(T& tracer) {
    { tracer.attach_thread() } -> std::same_as<Writer>;
  };
  static_assert(kAttach, "a tracer needs: Writer attach_thread()");
  static constexpr bool kSwitchTask = requires(Writer& writer, TaskId task) {
    { writer.switch_task(task) } noexcept;
  };
  static_assert(kSwitchTask, "a tracer's Writer needs: void switch_task(TaskId) noexcept");
  static constexpr bool kEmit = requires(Writer& writer, events::Packet one, events::Empty other) {
    { writer.emit(std::as_const(one)) } noexcept;
    { writer.emit(std::as_const(other)) } noexcept;
  };
  static_assert(kEmit, "a tracer's Writer needs: template <Event E> void emit(const E&) noexcept");
  static constexpr bool kEmitOnCpu =
      requires(Writer& writer, events::Packet one, events::Empty other) {
        { writer.emit_on_cpu(std::as_const(one)) } noexcept;
        { writer.emit_on_cpu(std::as_const(other)) } noexcept;
      };
  static_assert(kEmitOnCpu,
                "a Writer needs: template <Event E> void emit_on_cpu(const E&) noexcept");
};

template <class T>
struct OfTracer : OfSummarised<T>, OfWriter<T> {
  static constexpr bool kConstructor = std::constructible_from<T, const TracerConfig&>;
  static_assert(kConstructor, "a tracer needs a public constructor from const TracerConfig&");
  static constexpr bool kPromises = requires { TracerPromises{T::kPromises}; };
  static_assert(kPromises, "a tracer needs: static constexpr TracerPromises kPromises");
  static constexpr bool kReadClock = requires {
    { T::read_clock() } noexcept -> std::same_as<std::uint64_t>;
  };
  static_assert(kReadClock, "a tracer needs: static std::uint64_t read_clock() noexcept");
  static constexpr bool kReadBack = requires(T& tracer, TraceVisitor visit) {
    { tracer.read_back(visit) } -> std::same_as<TraceTotals>;
  };
  static_assert(kReadBack, "a tracer needs: TraceTotals read_back(TraceVisitor)");

  static constexpr TracerPromises kMade = promises_of<TracerPromises, T>();
  static constexpr bool kClients = !Tracer<T> || !kMade.clients || ClientTracer<T>;
  static_assert(kClients, "the promise `clients` needs add_client and Writer::emit_for_client");
  static constexpr bool kRecovery = !Tracer<T> || !kMade.survives_crash || RecoveringTracer<T>;
  static_assert(kRecovery, "the promise `survives_crash` needs a static read_after_crash");
  static constexpr bool kDump = !Tracer<T> || !requires { &T::write_dump; } || DumpingTracer<T>;
  static_assert(kDump, "write_dump must be: void write_dump(const std::string& path)");
};

struct HookNames {
  int load, store, copy, load_root, store_root, enter_task, leave_task, on_probe;
};

// Detects a hook in any form, even a template or a private one: its name is then ambiguous here.
template <class P>
struct Beside : std::conditional_t<std::is_final_v<P>, std::monostate, P>, HookNames {};

template <class M>
struct OfHooks {
  static constexpr bool kLoad = (requires { &Beside<M>::load; } && !requires { &M::load; }) || requires(M& mutator, void* const* slot) {
    { mutator.load(slot) } -> std::same_as<void*>;
  };
  static_assert(kLoad, "the hook load must be public: void* load(void* const* slot)");
  static constexpr bool kStore = (requires { &Beside<M>::store; } && !requires { &M::store; }) || requires(M& mutator, void* object, void** slot) { mutator.store(object, slot, object); };
  static_assert(
      kStore, "the hook store must be public: void store(void* holder, void** slot, void* value)");
  static constexpr bool kCopy =
      (requires { &Beside<M>::copy; } && !requires { &M::copy; }) || requires(M& mutator, void** to, void* const* from) {
        mutator.copy(*to, to, from, std::size_t{});
      };
  static_assert(kCopy,
                "the hook copy must take (void* holder, void** to, void* const* from, count)");
  static constexpr bool kLoadRoot =
      (requires { &Beside<M>::load_root; } && !requires { &M::load_root; }) || requires(M& mutator, void* const* slot) {
        { mutator.load_root(slot) } -> std::same_as<void*>;
      };
  static_assert(kLoadRoot, "the hook load_root must be public: void* load_root(void* const* slot)");
  static constexpr bool kStoreRoot = (requires { &Beside<M>::store_root; } && !requires { &M::store_root; }) || requires(M& mutator, void** slot) { mutator.store_root(slot, *slot); };
  static_assert(kStoreRoot,
                "the hook store_root must be public: void store_root(void** slot, void* value)");
  static constexpr bool kEnterTask = (requires { &Beside<M>::enter_task; } && !requires { &M::enter_task; }) || requires(M& mutator, RootStack& stack) { mutator.enter_task(stack); };
  static_assert(kEnterTask, "the hook enter_task must be public: void enter_task(RootStack&)");
  static constexpr bool kLeaveTask = (requires { &Beside<M>::leave_task; } && !requires { &M::leave_task; }) || requires(M& mutator, RootStack& stack) { mutator.leave_task(stack); };
  static_assert(kLeaveTask, "the hook leave_task must be public: void leave_task(RootStack&)");
};

template <class C>
struct OfMutator {
  static_assert(sizeof(C) == 0, "a collector needs a nested type Mutator");
};

template <class C>
  requires requires { typename C::Mutator; }
struct OfMutator<C> : OfHooks<typename C::Mutator> {
  using Mutator = typename C::Mutator;
  static constexpr CollectorPromises kMade = promises_of<CollectorPromises, C>();

  static constexpr bool kAttach = std::constructible_from<Mutator, C&, MutatorThread&>;
  static_assert(kAttach, "a Mutator needs a public constructor from (Collector&, MutatorThread&)");
  static constexpr bool kAllocate = requires(Mutator& mutator, std::size_t bytes) {
    { mutator.template allocate<kLayoutOf<Array<char>>>(bytes) } -> std::same_as<void*>;
  };
  static_assert(kAllocate, "a Mutator needs: template <const Layout&> void* allocate(std::size_t)");
  static constexpr bool kCollect = requires(Mutator& mutator) { mutator.collect(); };
  static_assert(kCollect, "a collector's Mutator needs: void collect()");
  static constexpr bool kStep =
      !requires { &C::step; } || requires(C& collector, Mutator& mutator) {
        { collector.step(mutator) } -> std::same_as<bool>;
      };
  static_assert(kStep, "step must be: bool step(Mutator&)");
  static constexpr bool kStepsOwner = !requires { &Mutator::step; } || requires { &C::step; };
  static_assert(kStepsOwner, "step belongs to the collector, as: bool step(Mutator&)");

  static constexpr bool kPins =
      !(kMade.moving || requires { &Mutator::pin; }) || requires(Mutator& mutator, void* object) {
        mutator.pin(object);
        mutator.unpin(object);
      };
  static_assert(kPins, "the promise `moving` needs both Mutator::pin(void*) and unpin(void*)");
  static constexpr bool kInterior =
      !kMade.interior_pointers || requires(Mutator& mutator, void* address) {
        { mutator.start_of(address) } -> std::same_as<void*>;
      };
  static_assert(kInterior, "the promise `interior_pointers` needs: void* Mutator::start_of(void*)");
  static constexpr bool kWeak = !kMade.weak_references || requires(Mutator& mutator, void** cell) {
    mutator.init_weak(cell, *cell);
    { mutator.load_weak(cell) } -> std::same_as<void*>;
  };
  static_assert(kWeak, "the promise `weak_references` needs Mutator::init_weak and load_weak");
  static constexpr bool kFinalizers =
      !kMade.finalizers || requires(Mutator& mutator, void* object, const Finalizer& finalizer) {
        mutator.add_finalizer(object, finalizer);
        { mutator.take_finalization() } -> std::same_as<std::optional<Finalization>>;
      };
  static_assert(kFinalizers, "the promise `finalizers` needs add_finalizer and take_finalization");
};

template <class C>
struct OfCollector : OfSummarised<C>, OfMutator<C> {
  static constexpr bool kConstructor = std::constructible_from<C, World&, const CollectorConfig&>;
  static_assert(kConstructor,
                "a collector needs a constructor from (World&, const CollectorConfig&)");
  static constexpr bool kPromises = requires { CollectorPromises{C::kPromises}; };
  static_assert(kPromises, "a collector needs: static constexpr CollectorPromises kPromises");
  static constexpr bool kUsage = requires(const C& collector) {
    { collector.usage() } -> std::same_as<HeapUsage>;
  };
  static_assert(kUsage, "a collector needs: HeapUsage usage() const");
};

// A minimal tracer and collector, only declared, to check that a workload's run() takes any pair.
struct SomeTracer {
  struct Writer {
    void switch_task(TaskId task) noexcept;
    void emit(const auto& event) noexcept;
    void emit_on_cpu(const auto& event) noexcept;
  };
  static constexpr std::string_view kSummary{};
  static constexpr TracerPromises kPromises{};
  explicit SomeTracer(const TracerConfig& config);
  static std::uint64_t read_clock() noexcept;
  Writer attach_thread();
  TraceTotals read_back(TraceVisitor visit);
};

struct SomeCollector {
  struct Mutator {
    Mutator(SomeCollector& collector, MutatorThread& thread);
    template <const Layout& kLayout>
    void* allocate(std::size_t bytes);
    void collect();
  };
  static constexpr std::string_view kSummary{};
  static constexpr CollectorPromises kPromises{};
  SomeCollector(World& world, const CollectorConfig& config);
  HeapUsage usage() const;
};

template <class W>
struct OfWorkload {
  using Any = Plugins<SomeTracer, SomeCollector>;

  static constexpr bool kConstructor = std::constructible_from<W, const WorkloadConfig&>;
  static_assert(kConstructor, "a workload needs a public constructor from const WorkloadConfig&");
  static constexpr bool kDescribe = requires {
    { W::describe() } -> std::same_as<WorkloadInfo>;
  };
  static_assert(kDescribe, "a workload needs: static WorkloadInfo describe()");
  static constexpr bool kMemoryNeeds = requires(const W& workload) {
    { workload.memory_needs() } -> std::same_as<MemoryNeeds>;
  };
  static_assert(kMemoryNeeds, "a workload needs: MemoryNeeds memory_needs() const");
  static constexpr bool kRun =
      requires(W& workload, const Any& plugins, Trial& trial) { workload.run(plugins, trial); };
  static_assert(kRun, "a workload needs a template: void run(const Plugins<T, C>&, Trial&)");
};

template <class S>
struct OfProbeSink : OfSummarised<S> {
  static constexpr bool kConstructor = std::constructible_from<S, const Settings&>;
  static_assert(kConstructor, "a probe sink needs a public constructor from const Settings&");
  static constexpr bool kOnProbe =
      (requires { &Beside<S>::on_probe; } && !requires { &S::on_probe; }) || requires(S& sink, const ProbeHit& hit) {
        { sink.on_probe(hit) } noexcept;
      };
  static_assert(kOnProbe, "on_probe must be public: void on_probe(const ProbeHit&) noexcept");
  static constexpr bool kTraces =
      !ProbeSink<S> || !requires { requires S::kNeedsTrace; } || TracingProbeSink<S>;
  static_assert(kTraces, "a sink with kNeedsTrace needs on_probe, use_tracer and traced_events");
};

}  // namespace tare::contract
