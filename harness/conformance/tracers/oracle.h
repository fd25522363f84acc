// The test oracle for checks of many events. Each event is a "mark": it names its stream and its
// place in that stream, and carries a hash of both. So an event that is torn, invented, repeated,
// out of order or in the wrong context is detected, and no copy of it has to be kept.
#pragma once

#include <atomic>
#include <deque>
#include <vector>

#include "harness/conformance/tracers/any_tracer.h"

namespace tare::conformance::tracers {

inline constexpr std::uint32_t kAnyCpu = ~std::uint32_t{0};
// For a stream whose marks each belong to a task of their own, which task_of_mark gives.
inline constexpr TaskId kNewTasks = ~TaskId{0};
constexpr TaskId task_of_mark(std::uint32_t number) { return 1 + number; }

enum class MarkSize : std::uint8_t {
  kMixed,  // Mostly two integers, and some short strings.
  kLong,   // Strings of kWholeStringBytes, which fill a budget in few events.
};

// The marks of one task or CPU. Several threads may emit to a stream, one at a time.
class Stream {
 public:
  // Has room for a mark's string and its NUL.
  using TextBuffer = std::array<char, kWholeStringBytes + 1>;

  struct Prepared {
    const EventInfo* event;
    std::array<FieldValue, 3> fields;
  };

  Stream(std::uint32_t index, TraceContext kind, std::uint32_t owner, MarkSize size)
      : id(index), context(kind), context_id(owner), size_(size) {}

  // The writer must be on the stream's task or CPU. For signal handlers too.
  void emit(AnyWriter& writer, std::uint64_t count = 1) noexcept;
  // Makes the next mark, which counts as emitted from now on.
  Prepared prepare(TextBuffer& text) noexcept;

  std::string name() const;
  // Whether its marks lie in several contexts.
  bool spans_contexts() const {
    return context_id == (context == TraceContext::kCpu ? kAnyCpu : kNewTasks);
  }

  const std::uint32_t id;
  const TraceContext context;
  const std::uint32_t context_id;
  std::atomic<std::uint32_t> emitted = 0;

 private:
  const MarkSize size_;
};

// The number of long marks whose strings alone come to `budgets` times the budget.
std::uint64_t marks_to_fill(std::uint64_t budget_bytes, double budgets);

struct Mark {
  const Stream* stream;
  std::uint32_t number;
  std::uint32_t context_id;
  std::uint64_t utc_ns;
};

struct Readout {
  std::vector<Mark> marks;                          // As they were visited.
  std::vector<std::vector<std::uint32_t>> numbers;  // By stream, rising.
  TraceTotals totals;

  const std::vector<std::uint32_t>& of(const Stream& stream) const { return numbers[stream.id]; }
  // Fails unless the stream's first `count` marks are there.
  void require_first(const Stream& stream, std::uint32_t count) const;
  void require_whole(const Stream& stream) const { require_first(stream, stream.emitted); }
  // Fails if a time is earlier than the one before it in its task or CPU.
  void require_rising_times() const;
};

class Oracle {
 public:
  // Each adds a stream. There may be at most 4,096 in all.
  Stream& for_task(TaskId task, MarkSize size = MarkSize::kMixed);
  Stream& for_cpu(std::uint32_t cpu, MarkSize size = MarkSize::kMixed);

  // Each fails unless every event is a mark that was emitted, in its context and in order.
  Readout read(FunctionRef<TraceTotals(TraceVisitor)> source) const;
  Readout read(AnyTracer& tracer) const;

  // Reads, and fails unless every mark is there, none is reported missing, and times rise.
  Readout require_all(AnyTracer& tracer) const;
  // Like require_all, for a check that also applies to tracers that don't record. Those only have
  // to be readable.
  void require_all_if_recorded(const TracerPlugin& plugin, AnyTracer& tracer) const;
  // Fails unless the totals explain every mark that is missing.
  void require_accounted(const Readout& readout) const;
  // Fails unless every gap is reported as lost. A gap is a missing mark that is newer than a
  // surviving one of its stream.
  void require_gaps_lost(const Readout& readout) const;

 private:
  Mark decode(const TraceRecord& record) const;

  std::deque<Stream> streams_;
};

std::unique_ptr<AnyWriter> attach_as(AnyTracer& tracer, TaskId task);

}  // namespace tare::conformance::tracers
