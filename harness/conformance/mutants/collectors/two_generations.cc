#include "harness/conformance/mutants/collectors/two_generations.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <thread>
#include <unordered_map>

#include "harness/conformance/mutants/collectors/flaw.h"
#include "runtime/base/units.h"

namespace tare::conformance::collectors {

struct TwoGenerationCollector::Header {
  static Header& of(void* object) { return static_cast<Header*>(object)[-1]; }
  static Header* make(const Layout* layout, std::size_t bytes) {
    void* block = std::calloc(1, sizeof(Header) + bytes);
    if (block == nullptr) throw OutOfMemory();
    return new (block) Header{layout, bytes};
  }
  void* object() { return this + 1; }

  const Layout* layout;
  std::size_t bytes;
  Header* reached = nullptr;  // During a collection, once reached: the object's copy, or itself.
  std::atomic<std::uint32_t> pins{0};
  bool old = false;
  std::atomic<bool> remembered{false};
  std::uint16_t references = 0;  // Only "reference-count-wraps" counts these.
};

namespace {

constexpr std::uint64_t kNurseryBytes = kMiB;

std::atomic<bool> stopping_early{false};

void wait_while_stopping_early(MutatorThread& thread) {
  if (!stopping_early) return;
  const BlockingRegion waiting(thread);
  stopping_early.wait(true);
}

// Repeats handshakes until all other threads are found blocked or, if not `blocked`, running.
void await_all(Coordinator& coordinator, const MutatorThread& self, bool blocked) {
  const std::thread::id leader = std::this_thread::get_id();
  for (std::atomic<bool> again{true}; again.exchange(false); usleep(200)) {
    coordinator.handshake([&](MutatorThread& thread) {
      if (&thread == &self || (std::this_thread::get_id() == leader) == blocked) return;
      if (blocked) thread.at_every_safepoint(wait_while_stopping_early);
      again = true;
    });
  }
}

}  // namespace

TwoGenerationCollector::Mutator::Mutator(TwoGenerationCollector& collector, MutatorThread& thread)
    : gc_(collector), thread_(thread) {
  thread_.collector_state = &log_;
}

TwoGenerationCollector::Mutator::~Mutator() {
  thread_.collector_state = nullptr;
  const std::lock_guard lock(gc_.mutex_);
  if ((has("mutator-id-wraps-8") && id_ % 256 == 0) ||
      (has("mutator-id-wraps-16") && id_ % 65'536 == 0)) {
    for (Header* header : log_.young) std::memset(header->object(), 0, header->bytes);
  }
  std::ranges::copy(log_.young, std::back_inserter(gc_.log_.young));
  if (has("remembered-lost-at-exit")) return;
  std::ranges::copy(log_.remembered, std::back_inserter(gc_.log_.remembered));
}

void* TwoGenerationCollector::Mutator::allocate(const Layout& layout, std::size_t bytes) {
  if (!has("allocation-never-polls")) thread_.safepoint();
  if (gc_.young_bytes_ > kNurseryBytes) {
    gc_.collect(thread_, gc_.old_bytes_ > 4 * (gc_.live_bytes_ + kNurseryBytes));
  }
  log_.young.push_back(Header::make(&layout, bytes));
  gc_.young_bytes_ += bytes;
  return log_.young.back()->object();
}

void TwoGenerationCollector::Mutator::collect() { gc_.collect(thread_, !has("collect-is-minor")); }

void TwoGenerationCollector::Mutator::store(void* holder, void** slot, void* value) noexcept {
  *slot = value;
  Header& header = Header::of(holder);
  if (!header.old || value == nullptr || Header::of(value).old) return;
  if (!header.remembered.exchange(true)) log_.remembered.push_back(&header);
}

void TwoGenerationCollector::Mutator::copy(void* holder, void** to, void* const* from,
                                           std::size_t count) noexcept {
  if (has("copy-runs-forwards")) {
    for (std::size_t index = 0; index < count; ++index) to[index] = from[index];
  } else {
    std::memmove(static_cast<void*>(to), static_cast<const void*>(from), count * kWordBytes);
  }
  if (has("copy-not-remembered")) return;
  for (std::size_t index = 0; index < count; ++index) store(holder, to + index, to[index]);
}

void TwoGenerationCollector::Mutator::pin(void* object) noexcept {
  if (object == nullptr) return;
  std::atomic<std::uint32_t>& pins = Header::of(object).pins;
  ++pins;
  if (has("pin-count-wraps-8")) pins &= 0xff;
  if (has("pin-count-wraps-16")) pins &= 0xffff;
  if (has("pin-count-saturates") && pins > 0xffff) --pins;
  const std::lock_guard lock(gc_.mutex_);
  if (has("unpin-keeps-root")) gc_.ever_pinned_.push_back(object);
}

void TwoGenerationCollector::Mutator::unpin(void* object) noexcept {
  if (object == nullptr) return;
  if (Header::of(object).pins != 0) --Header::of(object).pins;
  if (has("pin-is-a-flag")) Header::of(object).pins = 0;
}

TwoGenerationCollector::~TwoGenerationCollector() {
  for (Header* header : old_) std::free(header);
  for (Header* header : log_.young) std::free(header);
}

HeapUsage TwoGenerationCollector::usage() const {
  const std::uint64_t used_bytes = young_bytes_ + old_bytes_;
  return {live_bytes_, used_bytes, used_bytes};
}

void TwoGenerationCollector::collect(MutatorThread& self, bool full) {
  Coordinator coordinator(world_, &self);
  if (has("waits-for-blocked")) await_all(coordinator, self, false);
  stopping_early = has("stops-before-timing");
  if (stopping_early) await_all(coordinator, self, true);
  {
    const Pause pause(coordinator, full ? "full" : "minor");
    full_ = full;
    gather_logs(coordinator, self);
    if (full && ++full_epoch_ == 0 && has("long-epoch-wraps")) {
      for (Header* header : log_.young) header->reached = header;
    }
    const bool misses_cards = !full && ++minor_epoch_ == 0 && has("card-epoch-wraps");
    trace_roots(coordinator);
    for (Header* header : std::exchange(log_.remembered, {})) {
      header->remembered = has("remembered-bit-sticks");
      if (!full && !misses_cards) scan(*header);
    }
    drain();
    if (full && has("cycles-leak")) keep_cycles();
    sweep();
  }
  stopping_early = false;
  stopping_early.notify_all();
}

void TwoGenerationCollector::gather_logs(Coordinator& coordinator, const MutatorThread& self) {
  for (const MutatorThread* thread : coordinator.threads()) {
    if (thread->collector_state == nullptr) continue;
    const Log log = std::exchange(*static_cast<Log*>(thread->collector_state), {});
    std::ranges::copy(log.young, std::back_inserter(log_.young));
    if (has("only-own-remembered") && thread != &self) continue;
    std::ranges::copy(log.remembered, std::back_inserter(log_.remembered));
  }
}

void TwoGenerationCollector::trace_roots(Coordinator& coordinator) {
  const auto trace_root = [&](void** slot) {
    if (has("roots-ignore-forwarding") && *slot != nullptr && !Header::of(*slot).old) {
      Header::of(*slot).reached = nullptr;
    }
    trace(slot);
  };
  if (has("parked-stacks-skipped")) {
    for (const MutatorThread* thread : coordinator.threads()) {
      if (thread->stack != nullptr) thread->stack->for_each_slot(trace_root);
    }
  } else {
    for (std::size_t index = 0; index < world_.stacks().size(); ++index) {
      world_.stacks()[index].for_each_slot(trace_root);
    }
  }
  world_.globals().for_each_slot([&](void** slot) {
    void* copy_of_slot = *slot;
    trace_root(has("globals-not-updated") ? &copy_of_slot : slot);
  });
  for (void*& object : ever_pinned_) trace(&object);
}

void TwoGenerationCollector::trace(void** slot) {
  if (*slot == nullptr) return;
  Header& header = Header::of(*slot);
  if (header.old && !full_) return;
  if (header.reached == nullptr) {
    header.reached = &header;
    if (!header.old && header.pins == 0) {
      header.reached = Header::make(header.layout, header.bytes);
      std::memcpy(header.reached->object(), *slot,
                  has("moves-whole-words") ? header.bytes & ~(kWordBytes - 1) : header.bytes);
    }
    if (has("recursive-marking")) {
      scan(*header.reached);
    } else if (header.pins == 0 || !has("pinned-not-scanned")) {
      unscanned_.push_back(header.reached);
    }
  }
  if (has("reference-count-wraps")) ++header.reached->references;
  *slot = header.reached->object();
}

void TwoGenerationCollector::scan(Header& header) {
  if (has("look-alikes-updated") && header.layout->has_pointers()) {
    for (void*& word : std::span(static_cast<void**>(header.object()), header.bytes / kWordBytes)) {
      const auto is_it = [&](Header* young) { return young->object() == word; };
      if (word != nullptr && std::ranges::any_of(log_.young, is_it)) trace(&word);
    }
    if (!full_) return;
  }
  header.layout->for_each_slot(header.object(), header.bytes, [&](void** slot) { trace(slot); });
}

void TwoGenerationCollector::drain() {
  while (!unscanned_.empty()) {
    Header& header = *unscanned_.back();
    unscanned_.pop_back();
    scan(header);
  }
}

// Keeps the dead old objects that reference counting would not free.
void TwoGenerationCollector::keep_cycles() {
  std::unordered_map<void*, std::size_t> counts;
  const auto for_each_target = [](Header& header, const std::function<void(void*)>& visit) {
    header.layout->for_each_slot(header.object(), header.bytes, [&](void** slot) { visit(*slot); });
  };
  std::vector<Header*> dead;
  std::ranges::copy_if(old_, std::back_inserter(dead), [](Header* old) { return !old->reached; });
  for (Header* header : dead) for_each_target(*header, [&](void* target) { ++counts[target]; });
  const auto release = [&](Header* header) {
    if (counts[header->object()] != 0) return false;
    for_each_target(*header, [&](void* target) { --counts[target]; });
    return true;
  };
  for (bool freed_any = true; freed_any;) freed_any = std::erase_if(dead, release) != 0;
  for (Header* header : dead) {
    void* object = header->object();
    trace(&object);
  }
  drain();
}

void TwoGenerationCollector::sweep() {
  std::vector<Header*> candidates = std::exchange(log_.young, {});
  if (full_) {
    std::ranges::copy(std::exchange(old_, {}), std::back_inserter(candidates));
    old_bytes_ = 0;
  }
  std::uint64_t kept_bytes = 0;
  for (Header* header : candidates) {
    Header* survivor = std::exchange(header->reached, nullptr);
    if (survivor != header) std::free(header);
    if (survivor == nullptr) continue;
    if (has("reference-count-wraps") && std::exchange(survivor->references, 0) == 0) {
      std::free(survivor);
      continue;
    }
    survivor->old = true;
    kept_bytes += survivor->bytes;
    old_.push_back(survivor);
  }
  young_bytes_ = 0;
  old_bytes_ += kept_bytes;
  if (full_) live_bytes_ = kept_bytes;
}

}  // namespace tare::conformance::collectors
