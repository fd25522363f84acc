#include "harness/conformance/soak/scenario.h"

#include <fmt/core.h>

#include <thread>

#include "collectors/concurrent/concurrent_collector.h"
#include "collectors/stw/stw_collector.h"
#include "harness/conformance/soak/actor.h"
#include "runtime/base/clock.h"
#include "runtime/base/units.h"
#include "tracers/null/null_tracer.h"
#include "workloads/fibers/channel.h"
#include "workloads/fibers/fiber.h"

namespace tare::soak {
namespace {

constexpr std::uint64_t kExchangeWaitNs = 100'000;

template <Collector C>
class Play {
 public:
  Play(const Scenario& scenario, Tally& tally)
      : scenario_(scenario), tally_(tally), collector_(world_, scenario.config) {}

  void run() {
    {
      ThreadHeap heap(world_, collector_);
      for (std::uint32_t index = 0; index < scenario_.islands; ++index) {
        islands_.emplace_back(heap, tally_, Random(scenario_.seed, index).next(), index % 2 == 1);
      }
    }
    scenario_.on_fibers ? run_on_fibers() : run_on_threads();
    check_that_all_is_freed();
    for (const PauseRecord& pause : world_.pauses()) {
      if (pause.kind == "mark-start" || pause.kind == "full") ++tally_.cycles;
    }
  }

 private:
  using Fiber = fibers::Fiber<NullTracer, C>;

  // An island's channel. Whatever is sent must be received: the sums of their hashes tell.
  struct Post {
    Post(Fiber& maker, std::uint32_t capacity) : channel(maker, capacity) {}
    fibers::ObjectChannel<Vertex, Fiber> channel;
    std::atomic<std::uint64_t> in_transit{0};
  };

  std::uint32_t actors() const { return scenario_.islands * scenario_.actors_per_island; }
  Actor<C> cast(Heap<C>& heap, std::uint32_t part, std::uint32_t life) {
    const Random random(scenario_.seed, std::uint64_t{life + 1} << 32 | part);
    return {heap, collector_, islands_[part % scenario_.islands], scenario_, tally_, random};
  }

  // A thread attaches afresh for each life, so that threads come and go in every phase.
  void run_on_threads() {
    std::vector<std::jthread> threads(actors());
    for (std::uint32_t part = 0; part < actors(); ++part) {
      threads[part] = std::jthread([this, part] {
        for (std::uint32_t life = 0; life < scenario_.lives; ++life) {
          ThreadHeap heap(world_, collector_);
          cast(heap, part, life).live([] {});
        }
      });
    }
  }

  void run_on_fibers() {
    NullTracer tracer({});
    const Plugins<NullTracer, C> plugins{tracer, collector_, world_};
    const fibers::RunOptions options{.workers = scenario_.workers, .stack_bytes = 256 * kKiB};
    run_fibers(plugins, options, [this](Fiber& first) {
      for (std::uint32_t index = 0; index < scenario_.islands; ++index) {
        posts_.emplace_back(first, (scenario_.seed + index) % 3 * 2);
      }
      for (std::uint32_t part = 0; part < actors(); ++part) begin_life(first, part, 0, nullptr, 0);
    });
    run_fibers(plugins, options, [this](Fiber& last) {
      for (Post& post : posts_) {
        post.channel.close(last);
        for (Root<Vertex> left(last); post.channel.receive(last, left);) arrive(last, post, left);
        if (post.in_transit != 0) fail("a channel delivered a vertex that was never sent");
      }
    });
    posts_.clear();
  }

  // A fiber hands a vertex to its successor, as the argument.
  void begin_life(Fiber& parent, std::uint32_t part, std::uint32_t life, Vertex* heirloom,
                  VertexId id) {
    parent.spawn(heirloom, [this, part, life, id](Fiber& self, Root<Vertex>& argument) {
      Actor<C> actor = cast(self, part, life);
      actor.take(argument.get(), id);
      argument.set(nullptr);
      actor.live([&] {
        if (actor.one_in(2)) exchange(self, actor, posts_[part % scenario_.islands]);
        if (actor.one_in(2)) self.yield();
      });
      if (life + 1 == scenario_.lives) return;
      Root<Vertex> legacy(self);
      const VertexId legacy_id = actor.give(legacy);
      begin_life(self, part, life + 1, legacy.get(), legacy_id);
    });
  }

  // Sends or receives, whichever can be done first, and gives up if neither soon can.
  void exchange(Fiber& self, Actor<C>& actor, Post& post) {
    Root<Vertex> outgoing(self);
    Root<Vertex> incoming(self);
    const VertexId id = actor.give(outgoing);
    std::array cases{post.channel.sending(outgoing), post.channel.receiving(incoming)};
    const auto chosen = fibers::select(self, cases, monotonic_ns() + kExchangeWaitNs);
    if (chosen && chosen->index == 0) {
      post.in_transit += mix(id);
      return;
    }
    actor.take(outgoing.get(), id);
    if (chosen) actor.take(incoming.get(), arrive(self, post, incoming));
  }

  VertexId arrive(Fiber& self, Post& post, const Root<Vertex>& message) {
    const VertexId id = message.get() != nullptr ? start_of<Vertex>(self, message.get())->id : 0;
    post.in_transit -= mix(id);
    ++tally_.messages;
    return id;
  }

  void check_that_all_is_freed() {
    ThreadHeap heap(world_, collector_);
    do {
      for (Island<C>& island : islands_) island.clear_globals(heap);
      heap.collect();
      ++tally_.steps;
    } while (run_finalizers(heap) != 0);
    for (const Island<C>& island : islands_) {
      island.check_all_finalized();
      tally_.objects += 2 * island.vertices_made();
    }
    heap.collect();
    if (collector_.usage().used_bytes != 0) fail("garbage outlived two full collections");
  }

  const Scenario& scenario_;
  Tally& tally_;
  World world_{PauseHistory::kAll};
  C collector_;
  std::deque<Island<C>> islands_;
  std::deque<Post> posts_;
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
  islands = 1 + random.below(on_fibers ? 6 : 3);
  actors_per_island = 2 + random.below(on_fibers ? 6 : 2);
  lives = collects_at_safepoints ? 2 : 2 + random.below(6);
  const std::uint32_t turns = (collects_at_safepoints ? 200 : 8000) * scale_percent / 100;
  turns_per_life = std::max(turns / (islands * actors_per_island * lives), 1U);

  config.cpus = 1 + random.below(8);
  config.headroom_percent = std::array{3U, 10U, 30U, 100U}[random.below(4)];
  if (heap_kind == 2) config.heap_limit_bytes = (6 + random.below(26)) * kMiB;
  config.settings = Settings(ConcurrentCollector::parameters());
  config.settings.set("verify", collects_at_safepoints ? "safepoints" : "on");
  if (kind == Kind::kInsertion) config.settings.set("barrier", "insertion");
}

std::string Scenario::describe() const {
  const std::uint32_t actors = islands * actors_per_island;
  return fmt::format(
      "{}, {}, cpus={}, {}, verify={}{}{}",
      kind == Kind::kStw ? "stw" : "concurrent, barrier=" + config.settings.text("barrier"),
      on_fibers ? fmt::format("{} fibers, workers={}", actors, workers)
                : fmt::format("{} threads", actors),
      config.cpus,
      config.heap_limit_bytes != 0 ? "heap=" + format_bytes(config.heap_limit_bytes)
                                   : fmt::format("headroom={}", config.headroom_percent),
      config.settings.text("verify"), stepped && kind != Kind::kStw ? ", stepped" : "",
      uses_references ? ", weak references and finalizers" : "");
}

void Scenario::run(Tally& tally) const {
  if (kind == Kind::kStw) {
    std::make_unique<Play<StwCollector>>(*this, tally)->run();
  } else {
    std::make_unique<Play<ConcurrentCollector>>(*this, tally)->run();
  }
}

}  // namespace tare::soak
