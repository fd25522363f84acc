#include "collectors/moving/moving_collector.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "tare/metric_table.h"

namespace tare {

struct MovingCollector::Header {
  static constexpr std::uint32_t kAlive = 0x600d0b1e;

  Header* next = nullptr;
  const Layout* layout = nullptr;
  std::size_t bytes = 0;
  Header* forwarded = nullptr;  // During a collection: the copy, or itself if it is pinned.
  std::atomic<std::uint32_t> pins{0};
  std::uint32_t magic = kAlive;

  void* object() { return this + 1; }
  static Header* of(void* object);
};

namespace {

// Flips bits that no user-space address has, so that using the result faults.
constexpr std::uintptr_t kScramble = std::uintptr_t{0x5a} << 56 | std::uintptr_t{0x5a} << 48;
constexpr int kPoison = 0xdb;

[[noreturn]] void contract_broken(const char* how) {
  std::fprintf(stderr, "the heap contract was broken: %s\n", how);
  std::abort();
}

void* scrambled(void* object) {
  if (object == nullptr) return nullptr;
  return reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(object) ^ kScramble);
}

}  // namespace

MovingCollector::Header* MovingCollector::Header::of(void* object) {
  Header* header = static_cast<Header*>(object) - 1;
  if (header->magic != kAlive) contract_broken("an address was kept across a safepoint");
  return header;
}

void* MovingCollector::Mutator::load(void* const* slot) noexcept {
  if (*slot != nullptr && (reinterpret_cast<std::uintptr_t>(*slot) & kScramble) != kScramble) {
    contract_broken("a pointer field was written without store");
  }
  return scrambled(*slot);
}

void MovingCollector::Mutator::store(void* holder, void** slot, void* value) noexcept {
  const auto offset =
      reinterpret_cast<std::uintptr_t>(slot) - reinterpret_cast<std::uintptr_t>(holder);
  if (offset >= Header::of(holder)->bytes) contract_broken("a store named the wrong holder");
  *slot = value == nullptr ? nullptr : scrambled(Header::of(value)->object());
}

void MovingCollector::Mutator::pin(void* object) noexcept {
  if (object != nullptr) ++Header::of(object)->pins;
}

void MovingCollector::Mutator::unpin(void* object) noexcept {
  if (object != nullptr) --Header::of(object)->pins;
}

void MovingCollector::Mutator::init_weak(void** cell, void* target) {
  const std::lock_guard lock(collector_.references_mutex_);
  collector_.weak_cells_.push_back(cell);
  store(cell, cell, target);
}

void MovingCollector::Mutator::add_finalizer(void* object, const Finalizer& finalizer) {
  const std::lock_guard lock(collector_.references_mutex_);
  collector_.waiting_.push_back({Header::of(object)->object(), finalizer});
}

std::optional<Finalization> MovingCollector::Mutator::take_finalization() {
  const std::lock_guard lock(collector_.references_mutex_);
  if (collector_.due_.empty()) return std::nullopt;
  const Finalization due = collector_.due_.back();
  collector_.due_.pop_back();
  return due;
}

std::vector<Parameter> MovingCollector::parameters() {
  return {{.name = "period",
           .help = "allocations between collections; 0 for half as many as there are live objects",
           .value = "0"}};
}

MovingCollector::MovingCollector(World& world, const CollectorConfig& config)
    : world_(world),
      limit_bytes_(config.heap_limit_bytes != 0 ? config.heap_limit_bytes : UINT64_MAX),
      period_(config.settings.has("period") ? config.settings.count("period", 0, INT32_MAX) : 0),
      allocations_until_collection_(1) {}

MovingCollector::~MovingCollector() { free_all_but_pinned(objects_.exchange(nullptr)); }

HeapUsage MovingCollector::usage() const {
  return {.live_bytes = live_bytes_, .used_bytes = used_bytes_, .committed_bytes = used_bytes_};
}

void MovingCollector::report(std::vector<Metric>& metrics) const {
  metrics.push_back(metrics::kMovedObjects.of(moved_objects_));
}

void* MovingCollector::allocate(MutatorThread& thread, const Layout& layout, std::size_t bytes) {
  thread.safepoint();
  const auto fits = [&] { return used_bytes_ + bytes <= limit_bytes_; };
  if (--allocations_until_collection_ == 0 || !fits()) collect(thread);
  // Other threads may have filled the heap with garbage again before this one woke.
  while (!fits()) {
    if (live_bytes_ + bytes > limit_bytes_) throw OutOfMemory();
    collect(thread);
  }
  return new_object(layout, bytes)->object();
}

MovingCollector::Header* MovingCollector::new_object(const Layout& layout, std::size_t bytes) {
  void* block = std::calloc(1, sizeof(Header) + bytes);
  if (block == nullptr) throw OutOfMemory();
  auto* header = new (block) Header{.layout = &layout, .bytes = bytes};
  header->next = objects_.exchange(header);
  used_bytes_ += bytes;
  return header;
}

void MovingCollector::collect(MutatorThread& thread) {
  Coordinator coordinator(world_, &thread);
  Pause pause(coordinator, "full");
  const std::uint64_t used_before = used_bytes_.exchange(0);
  Header* old_objects = objects_.exchange(nullptr);
  std::vector<Header*> unscanned;
  world_.for_each_root([&](void** slot) { *slot = evacuate(*slot, unscanned); });
  for (Finalization& due : due_) due.object = evacuate(due.object, unscanned);
  std::uint64_t live_objects = scan(unscanned);
  update_weak_targets();
  condemn_unreached(unscanned);
  live_objects += scan(unscanned);
  std::erase_if(weak_cells_, [](void* cell) { return Header::of(cell)->forwarded == nullptr; });
  for (void*& cell : weak_cells_) cell = Header::of(cell)->forwarded->object();
  free_all_but_pinned(old_objects);
  live_bytes_ = used_bytes_.load();
  // In proportion to what is live, so that a test's time stays linear in its allocations. A large
  // array counts as many objects.
  const std::uint64_t weight = std::max<std::uint64_t>(live_objects, live_bytes_ / 1024);
  allocations_until_collection_ =
      static_cast<std::int64_t>(period_ != 0 ? period_ : weight / 2 + 1);
  pause.note_heap({live_bytes_, used_before, used_before});
}

std::uint64_t MovingCollector::scan(std::vector<Header*>& unscanned) {
  std::uint64_t objects = 0;
  for (; !unscanned.empty(); ++objects) {
    Header* header = unscanned.back();
    unscanned.pop_back();
    header->layout->for_each_slot(header->object(), header->bytes, [&](void** slot) {
      *slot = scrambled(evacuate(Mutator::load(slot), unscanned));
    });
  }
  return objects;
}

// A cell that has no copy yet is updated in place, as a finalizer's object may yet lead to it.
void MovingCollector::update_weak_targets() {
  for (void* old_cell : weak_cells_) {
    Header* copy = Header::of(old_cell)->forwarded;
    auto* cell = static_cast<void**>(copy != nullptr ? copy->object() : old_cell);
    if (*cell == nullptr) continue;
    Header* target = Header::of(Mutator::load(cell))->forwarded;
    *cell = target != nullptr ? scrambled(target->object()) : nullptr;
  }
}

void MovingCollector::condemn_unreached(std::vector<Header*>& unscanned) {
  for (Finalization entry : std::exchange(waiting_, {})) {
    const bool reached = Header::of(entry.object)->forwarded != nullptr;
    entry.object = evacuate(entry.object, unscanned);
    (reached ? waiting_ : due_).push_back(entry);
  }
}

void* MovingCollector::evacuate(void* object, std::vector<Header*>& unscanned) {
  if (object == nullptr) return nullptr;
  Header* header = Header::of(object);
  if (header->forwarded == nullptr) {
    if (header->pins != 0) {
      header->forwarded = header;
      used_bytes_ += header->bytes;
    } else {
      header->forwarded = new_object(*header->layout, header->bytes);
      std::memcpy(header->forwarded->object(), object, header->bytes);
      ++moved_objects_;
    }
    unscanned.push_back(header->forwarded);
  }
  return header->forwarded->object();
}

void MovingCollector::free_all_but_pinned(Header* objects) {
  while (Header* header = objects) {
    objects = header->next;
    if (header->forwarded == header) {
      header->forwarded = nullptr;
      header->next = objects_.exchange(header);
    } else {
      std::memset(static_cast<void*>(header), kPoison, sizeof(Header) + header->bytes);
      // Keeps the compiler from dropping the poison as dead stores.
      asm volatile("" : : "r"(header) : "memory");
      std::free(header);
    }
  }
}

}  // namespace tare
