#include "harness/conformance/soak/scenario.h"

#include <fmt/core.h>

#include "collectors/concurrent/concurrent_collector.h"
#include "collectors/stw/stw_collector.h"
#include "harness/conformance/soak/graph_mutator.h"
#include "runtime/base/clock.h"
#include "runtime/base/run_threads.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"
#include "tracers/null/null_tracer.h"
#include "workloads/fibers/channel.h"
#include "workloads/fibers/fiber.h"

namespace tare::soak {
namespace {

constexpr std::uint64_t kExchangeWaitNs = 100'000;

template <Collector C>
class ScenarioRun {
 public:
  ScenarioRun(const Scenario& scenario, Tally& tally)
      : scenario_(scenario), tally_(tally), collector_(world_, scenario.config) {}

  void run() {
    {
      ThreadHeap heap(world_, collector_);
      for (std::uint32_t index = 0; index < scenario_.graphs; ++index) {
        graphs_.emplace_back(heap, tally_, Random(scenario_.seed, index).next(), index % 2 == 1);
      }
    }
    scenario_.on_fibers ? run_on_fibers() : run_on_threads();
    check_that_all_is_freed();
    for (const PauseRecord& pause : world_.pauses()) {
      if (pause.kind == "mark-start" || pause.kind == "full") ++tally_.cycles;
    }
    std::vector<Metric> reported;
    collector_.report(reported);
    const auto young = std::ranges::find(reported, metrics::kGcYoungCycles.key, &Metric::name);
    if (young != reported.end()) tally_.young_cycles += static_cast<std::uint64_t>(*young->value);
  }

 private:
  using Fiber = fibers::Fiber<NullTracer, C>;

  // A graph's channel. Everything sent must be received, so the sum of hashes in transit must end
  // at 0.
  struct Mailbox {
    Mailbox(Fiber& maker, std::uint32_t capacity) : channel(maker, capacity) {}
    fibers::ObjectChannel<Vertex, Fiber> channel;
    std::atomic<std::uint64_t> in_transit{0};
  };

  std::uint32_t mutators() const { return scenario_.graphs * scenario_.mutators_per_graph; }
  GraphMutator<C> make_mutator(Heap<C>& heap, std::uint32_t part, std::uint32_t life) {
    const Random random(scenario_.seed, std::uint64_t{life + 1} << 32 | part);
    return {heap, collector_, graphs_[part % scenario_.graphs], scenario_, tally_, random};
  }

  // A thread attaches afresh for each life, so that threads come and go in every phase.
  void run_on_threads() {
    run_threads(mutators(), [this](std::uint32_t part) {
      for (std::uint32_t life = 0; life < scenario_.lives; ++life) {
        ThreadHeap heap(world_, collector_);
        make_mutator(heap, part, life).live([] {});
      }
    });
  }

  void run_on_fibers() {
    NullTracer tracer({});
    const Plugins<NullTracer, C> plugins{tracer, collector_, world_};
    const fibers::RunOptions options{.workers = scenario_.workers, .stack_bytes = 256 * kKiB};
    run_fibers(plugins, options, [this](Fiber& first) {
      for (std::uint32_t index = 0; index < scenario_.graphs; ++index) {
        mailboxes_.emplace_back(first, (scenario_.seed + index) % 3 * 2);
      }
      for (std::uint32_t part = 0; part < mutators(); ++part)
        begin_life(first, part, 0, nullptr, 0);
    });
    run_fibers(plugins, options, [this](Fiber& last) {
      for (Mailbox& mailbox : mailboxes_) {
        mailbox.channel.close(last);
        for (Root<Vertex> left(last); mailbox.channel.receive(last, left);)
          arrive(last, mailbox, left);
        if (mailbox.in_transit != 0) fail("a channel delivered a vertex that was never sent");
      }
    });
    mailboxes_.clear();
  }

  // Spawns the fiber for one life. Its argument is a vertex that the previous life handed on.
  void begin_life(Fiber& parent, std::uint32_t part, std::uint32_t life, Vertex* inherited,
                  VertexId id) {
    parent.spawn(inherited, [this, part, life, id](Fiber& self, Root<Vertex>& argument) {
      GraphMutator<C> mutator = make_mutator(self, part, life);
      mutator.take(argument.get(), id);
      argument.set(nullptr);
      mutator.live([&] {
        if (mutator.one_in(2)) exchange(self, mutator, mailboxes_[part % scenario_.graphs]);
        if (mutator.one_in(2)) self.yield();
      });
      if (life + 1 == scenario_.lives) return;
      Root<Vertex> handed_on(self);
      const VertexId handed_on_id = mutator.give(handed_on);
      begin_life(self, part, life + 1, handed_on.get(), handed_on_id);
    });
  }

  // Sends or receives, whichever can be done first, and gives up if neither soon can.
  void exchange(Fiber& self, GraphMutator<C>& mutator, Mailbox& mailbox) {
    Root<Vertex> outgoing(self);
    Root<Vertex> incoming(self);
    const VertexId id = mutator.give(outgoing);
    std::array cases{mailbox.channel.sending(outgoing), mailbox.channel.receiving(incoming)};
    const auto chosen = fibers::select(self, cases, monotonic_ns() + kExchangeWaitNs);
    if (chosen && chosen->index == 0) {
      mailbox.in_transit += mix(id);
      return;
    }
    mutator.take(outgoing.get(), id);
    if (chosen) mutator.take(incoming.get(), arrive(self, mailbox, incoming));
  }

  VertexId arrive(Fiber& self, Mailbox& mailbox, const Root<Vertex>& message) {
    const VertexId id = message.get() != nullptr ? start_of<Vertex>(self, message.get())->id : 0;
    mailbox.in_transit -= mix(id);
    ++tally_.messages;
    return id;
  }

  void check_that_all_is_freed() {
    ThreadHeap heap(world_, collector_);
    do {
      for (SharedGraph<C>& graph : graphs_) graph.clear_globals(heap);
      heap.collect();
      ++tally_.steps;
    } while (run_finalizers(heap) != 0);
    for (const SharedGraph<C>& graph : graphs_) {
      graph.check_all_finalized();
      tally_.objects += 2 * graph.vertices_made();
    }
    heap.collect();
    if (collector_.usage().used_bytes != 0) fail("garbage outlived two full collections");
  }

  const Scenario& scenario_;
  Tally& tally_;
  World world_{PauseHistory::kAll};
  C collector_;
  std::deque<SharedGraph<C>> graphs_;
  std::deque<Mailbox> mailboxes_;
};

}  // namespace

void fail(const char* what) {
  fmt::print(stderr, "tare-soak: {}\n", what);
  std::abort();
}

void fail(VertexId id, const char* what) { fail(fmt::format("vertex {} {}", id, what).c_str()); }

Scenario::Scenario(std::uint64_t number, unsigned scale_percent)
    : seed(number), kind(static_cast<Kind>(seed % 3)), on_fibers(seed / 3 % 2 == 0) {
  Random random(seed);
  const std::uint64_t heap_kind = seed / 6 % 4;
  collects_at_safepoints = heap_kind == 3;
  stepped = heap_kind == 1 || (heap_kind == 2 && random.below(2) == 0);
  uses_references = random.below(4) != 0;
  workers = 1 + random.below(4);
  graphs = 1 + random.below(on_fibers ? 6 : 3);
  mutators_per_graph = 2 + random.below(on_fibers ? 6 : 2);
  lives = collects_at_safepoints ? 2 : 2 + random.below(6);
  const std::uint32_t turns = (collects_at_safepoints ? 200 : 8000) * scale_percent / 100;
  turns_per_life = std::max(turns / (graphs * mutators_per_graph * lives), 1U);

  config.cpus = 1 + random.below(8);
  config.headroom_percent = std::array{3U, 10U, 30U, 100U}[random.below(4)];
  if (heap_kind == 2) config.heap_limit_bytes = (6 + random.below(26)) * kMiB;
  config.settings = Settings(ConcurrentCollector::parameters());
  config.settings.set("verify", collects_at_safepoints ? "safepoints" : "on");
  if (kind == Kind::kInsertion) config.settings.set("barrier", "insertion");
  if (random.below(4) == 0) config.settings.set("marker", "quarter");
  // The heaps are too small for `auto` to choose young cycles.
  if (random.below(2) != 0) config.settings.set("generations", "on");
}

std::string Scenario::describe() const {
  const std::uint32_t mutators = graphs * mutators_per_graph;
  return fmt::format(
      "{}, {}, cpus={}, {}, verify={}{}{}",
      kind == Kind::kStw
          ? "stw"
          : fmt::format("concurrent, barrier={}, marker={}, generations={}",
                        config.settings.text("barrier"), config.settings.text("marker"),
                        config.settings.text("generations")),
      on_fibers ? fmt::format("{} fibers, workers={}", mutators, workers)
                : fmt::format("{} threads", mutators),
      config.cpus,
      config.heap_limit_bytes != 0 ? "heap=" + format_bytes(config.heap_limit_bytes)
                                   : fmt::format("headroom={}", config.headroom_percent),
      config.settings.text("verify"), stepped && kind != Kind::kStw ? ", stepped" : "",
      uses_references ? ", weak references and finalizers" : "");
}

void Scenario::run(Tally& tally) const {
  if (kind == Kind::kStw) {
    std::make_unique<ScenarioRun<StwCollector>>(*this, tally)->run();
  } else {
    std::make_unique<ScenarioRun<ConcurrentCollector>>(*this, tally)->run();
  }
}

}  // namespace tare::soak
