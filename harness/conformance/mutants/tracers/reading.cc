#include <algorithm>
#include <map>

#include "harness/conformance/mutants/tracers/flaws.h"
#include "harness/conformance/mutants/tracers/ring.h"

namespace tare::mutants {
namespace {

struct Copy {
  std::uint64_t ticket;
  Slot* slot;
  Contents contents;
};

// Races with writers by design. The slot's stamp tells afterwards whether the copy is whole.
[[gnu::no_sanitize_thread, gnu::noinline]] void copy_racing(Contents& to, const Contents& from) {
  static_assert(sizeof from % 8 == 0);
  for (std::size_t at = 0; at < sizeof from; at += 8) {
    const auto* word = reinterpret_cast<const std::uint64_t*>(&from) + at / 8;
    const std::uint64_t bits = __atomic_load_n(word, __ATOMIC_ACQUIRE);
    __builtin_memcpy(reinterpret_cast<char*>(&to) + at, &bits, 8);
  }
}

std::vector<Copy> copy_committed(const Ring& ring, std::uint64_t ticket_limit) {
  std::vector<Copy> copies;
  const std::uint64_t used = has("fixed-shares") ? ring.slots().size() : +ring.header().next_ticket;
  for (Slot& slot : ring.slots().first(std::min<std::uint64_t>(used, ring.slots().size()))) {
    const std::uint64_t stamp = slot.stamp;
    if (stamp == 0 || stamp % 2 == 1 || stamp / 2 > ticket_limit) continue;
    copy_racing(copies.emplace_back(Copy{stamp / 2 - 1, &slot}).contents, slot.contents);
    if (slot.stamp != stamp) copies.pop_back();
  }
  return copies;
}

std::vector<const Copy*> in_order(const std::vector<Copy>& copies) {
  const auto key = [](const Copy* copy) -> std::pair<std::uint64_t, std::uint64_t> {
    if (has("thread-by-thread")) return {copy->contents.writer, copy->ticket};
    if (has("unstable-sort")) return {copy->contents.monotonic_ns / 1'000'000, 0};
    if (has("sorts-by-short-sequence")) return {copy->ticket % 65'536, 0};
    const std::uint64_t page = copy->ticket / (4096 / sizeof(Slot));
    if (has("page-number-wraps-8")) return {page % 256, copy->ticket};
    if (has("page-number-wraps-16")) return {page % 65'536, copy->ticket};
    return {0, copy->ticket};
  };
  std::vector<const Copy*> order;
  order.reserve(copies.size());
  for (const Copy& copy : copies) order.push_back(&copy);
  std::ranges::sort(order, {}, key);
  return order;
}

// A writer reads the clock before it takes its ticket, so its time may be before an earlier
// ticket's.
std::uint64_t time_after(std::uint64_t last_ns, std::uint64_t stored_ns) {
  if (has("clock-steps-back") || has("time-at-commit")) return stored_ns;
  if (has("delta-wraps") && last_ns != 0 && stored_ns > last_ns) {
    return last_ns + static_cast<std::uint32_t>(stored_ns - last_ns);
  }
  return std::max(last_ns, stored_ns);
}

TraceTotals totals_of(const RingHeader& header, std::uint64_t readable) {
  const std::uint64_t bytes_each =
      sizeof(Slot) - (has("reports-headers-only") ? sizeof(Payload) : 0);
  TraceTotals totals{readable * bytes_each, header.lost, header.aged_out};
  if (has("counts-whole-wraps")) *totals.aged_out_events -= header.aged_out % header.slot_count;
  if (has("short-aged-out-count")) *totals.aged_out_events %= 65'536;
  // The checks must catch these flaws without the help of the count of aged-out events.
  if (has("silent-drops") || has("hides-crowds-loss") || has("writer-sequence-wraps") ||
      has("writer-id-wraps-16") || has("lap-count-wraps")) {
    totals.aged_out_events.reset();
  }
  return totals;
}

}  // namespace

TraceTotals read_ring(Ring& ring, std::uint64_t ticket_limit, TraceVisitor visit) {
  const RingHeader& header = ring.header();
  const std::vector<Copy> copies = copy_committed(ring, ticket_limit);
  const bool has_names = !has("client-names-in-ring") || header.aged_out == 0;
  std::map<std::uint32_t, TaskId> tasks;  // By writer.
  std::uint64_t time_ns = 0;
  for (const Copy* copy : in_order(copies)) {
    const Contents& contents = has("reads-in-place") ? copy->slot->contents : copy->contents;
    if (has("saves-own-thread") && contents.writer != copies.back().contents.writer) continue;
    const EventInfo* event =
        events::kCatalogue[has("keeps-site-pointer") ? contents.site->event : contents.event];
    const std::vector<FieldValue> fields = decode(*event, contents.payload);
    time_ns = time_after(time_ns, contents.monotonic_ns);
    std::uint32_t context_id = contents.context_id;
    if (has("task-said-once") && contents.context == TraceContext::kTask) {
      if (context_id != kNoTask) tasks[contents.writer] = context_id;
      context_id = tasks[contents.writer];
    }
    visit({event, fields, time_ns + header.utc_offset_ns, contents.context, context_id,
           contents.cut, has_names ? header.client_names[contents.client].data() : ""});
    if (has("reading-drains")) copy->slot->stamp = 0;
  }
  return totals_of(header, copies.size());
}

}  // namespace tare::mutants
