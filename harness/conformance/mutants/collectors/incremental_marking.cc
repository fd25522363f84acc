// The marker, the barriers, weak references and finalizers.

#include <algorithm>
#include <limits>

#include "harness/conformance/mutants/collectors/flaw.h"
#include "harness/conformance/mutants/collectors/incremental.h"

namespace tare::conformance::collectors {
namespace {

constexpr std::size_t kElementsPerPiece = 1024;

// Imitates a 16-bit index: an entry beyond the 65,536th overwrites the first.
void wrap_index_of_last(auto& table) {
  if (table.size() <= 65'536) return;
  table.front() = table.back();
  table.pop_back();
}

}  // namespace

bool IncrementalCollector::has_work() const {
  return unscanned_globals_ != 0 || unscanned_stacks_ != 0 || !grey_.empty();
}

void IncrementalCollector::mark(std::uint64_t work) {
  for (std::uint64_t done = 0; done < work && has_work(); done += kWordBytes) {
    if (unscanned_globals_ != 0) {
      --unscanned_globals_;
      world_.globals().for_each_slot(unscanned_globals_, unscanned_globals_ + 1,
                                     [&](void** slot) { shade(*slot); });
    } else if (unscanned_stacks_ != 0) {
      scan_unclaimed_stack(world_.stacks()[--unscanned_stacks_]);
    } else {
      done += scan_piece();
    }
  }
}

bool IncrementalCollector::is_white(const void* address) {
  const BlockHeap::Object object = heap_.find(address);
  return object.start != nullptr && heap_.is_white(object);
}

void IncrementalCollector::shade(const void* address) {
  const BlockHeap::Object object = heap_.find(address);
  if (object.start == nullptr || !heap_.is_white(object)) return;
  if (has("interior-of-large-missed") && address >= object.start + BlockHeap::kBlockBytes) return;
  heap_.blacken(object);
  marked_bytes_ += object.bytes;
  if (has("mark-stack-overflows") && grey_.size() == 65'536) return;
  if (object.layout != nullptr) grey_.push_back({object, 0});
}

std::uint64_t IncrementalCollector::scan_piece() {
  const auto [object, from_byte] = grey_.back();
  grey_.pop_back();
  Layout layout = *object.layout;
  if (has("mask-cut-to-32-bits")) layout.fixed_pointers &= 0xffffffff;
  if (has("scans-every-word")) layout = {.element_bytes = kWordBytes, .element_pointers = 1};
  if (from_byte != 0) layout = {0, 0, layout.element_bytes, layout.element_pointers};

  const std::size_t piece_bytes = layout.fixed_bytes + kElementsPerPiece * layout.element_bytes;
  const std::size_t left_bytes = object.bytes - from_byte;
  const bool last =
      layout.element_bytes == 0 || left_bytes <= piece_bytes || has("arrays-in-one-piece");
  const std::size_t bytes = last ? left_bytes : piece_bytes;
  if (has("last-piece-skipped") && from_byte != 0 && bytes < piece_bytes) return 0;
  layout.for_each_slot(object.start + from_byte, bytes, [&](void** slot) {
    if (*slot != nullptr) shade(*slot);
  });
  if (!last) grey_.push_back({object, from_byte + bytes});
  return bytes;
}

std::uint32_t IncrementalCollector::stack_epoch() const {
  return has("stack-epoch-wraps") ? cycle_ % 256 : cycle_.load();
}

void IncrementalCollector::scan_stack(RootStack& stack) {
  std::size_t roots = 0;
  stack.for_each_slot([&](void** slot) {
    if (!has("root-count-wraps") || ++roots < 65'536) shade(*slot);
  });
}

void IncrementalCollector::scan_unclaimed_stack(RootStack& stack) {
  if (stack.collector_word.exchange(stack_epoch()) != stack_epoch()) scan_stack(stack);
}

void IncrementalCollector::condemn_unreached() {
  const std::size_t due_before = due_.size();
  std::erase_if(waiting_, [&](const Finalization& entry) {
    if (!is_white(entry.object)) return false;
    due_.push_back(entry);
    return !has("finalizer-stays-registered");
  });
  for (const Finalization& due : std::span(due_).subspan(due_before)) shade(due.object);
}

void IncrementalCollector::clear_weak_references() {
  for (void** cell : weak_cells_) {
    if (has("weak-is-strong") && !is_white(cell)) shade(*cell);
    if (is_white(*cell)) *cell = nullptr;
  }
}

void IncrementalCollector::settle_references() {
  if (!has("weak-cleared-late")) clear_weak_references();
  condemn_unreached();
  mark(std::numeric_limits<std::uint64_t>::max());
  if (has("weak-cleared-late")) clear_weak_references();
  if (has("dead-cells-kept")) return;
  std::erase_if(weak_cells_, [&](void** cell) { return is_white(cell); });
}

IncrementalCollector::Mutator::Mutator(IncrementalCollector& collector, MutatorThread& thread)
    : gc_(collector), thread_(thread) {
  thread_.collector_state = this;
}

IncrementalCollector::Mutator::~Mutator() {
  const auto held = gc_.lock();
  if (!has("buffer-lost-at-exit")) flush();
  thread_.collector_state = nullptr;
}

void IncrementalCollector::Mutator::buffer(void* object) {
  if (gc_.marking() && gc_.is_white(object)) buffered_.push_back(object);
}

void IncrementalCollector::Mutator::flush() {
  if (grey_stack_ != nullptr) gc_.scan_stack(*std::exchange(grey_stack_, nullptr));
  for (const void* object : std::exchange(buffered_, {})) gc_.shade(object);
}

void IncrementalCollector::Mutator::store(void* /*holder*/, void** slot, void* value) noexcept {
  if (!gc_.marking() || (value == nullptr && has("null-store-unshaded"))) {
    *slot = value;
    return;
  }
  const auto held = gc_.lock();
  buffer(has("insertion-without-rescan") ? value : *slot);
  if (grey_stack_ != nullptr && !has("grey-stack-unshaded")) buffer(value);
  *slot = value;
}

void* IncrementalCollector::Mutator::load_root(void* const* slot) noexcept {
  const auto held = gc_.lock();
  buffer(*slot);
  return *slot;
}

void IncrementalCollector::Mutator::store_root(void** slot, void* value) noexcept {
  const auto held = gc_.lock();
  buffer(*slot);
  buffer(value);
  *slot = value;
}

void IncrementalCollector::Mutator::enter_task(RootStack& stack) noexcept {
  if (!gc_.marking()) return;
  const auto held = gc_.lock();
  gc_.scan_unclaimed_stack(stack);
}

void IncrementalCollector::Mutator::leave_task(RootStack& /*stack*/) noexcept {
  if (grey_stack_ == nullptr) return;
  const auto held = gc_.lock();
  flush();
}

void* IncrementalCollector::Mutator::start_of(void* address) noexcept {
  const auto held = gc_.lock();
  return gc_.heap_.find(address).start;
}

void IncrementalCollector::Mutator::init_weak(void** cell, void* target) {
  const auto held = gc_.lock();
  *cell = target;
  gc_.weak_cells_.push_back(cell);
  if (has("weak-index-wraps")) wrap_index_of_last(gc_.weak_cells_);
  if (has("weak-handle-wraps") && gc_.weak_cells_.size() == 65'536) *cell = nullptr;
}

void IncrementalCollector::Mutator::add_finalizer(void* object, const Finalizer& finalizer) {
  const auto held = gc_.lock();
  gc_.waiting_.push_back({object, finalizer});
  if (has("finalizer-index-wraps")) wrap_index_of_last(gc_.waiting_);
}

std::optional<Finalization> IncrementalCollector::Mutator::take_finalization() {
  const auto held = gc_.lock();
  if (gc_.due_.empty()) return std::nullopt;
  if (has("due-count-wraps") && gc_.due_.size() % 65'536 == 0) return std::nullopt;
  const Finalization due = gc_.due_.back();
  gc_.due_.pop_back();
  return due;
}

}  // namespace tare::conformance::collectors
