// One thread's barectf data stream. format.h describes the state that it keeps in the trace.
#pragma once

#include <barectf.h>
#include <sched.h>

#include "runtime/base/clock.h"
#include "runtime/base/task_id.h"
#include "tracers/barectf/format.h"
#include "tracers/barectf/packet_pool.h"
#include "tracers/support/ticker.h"

namespace tare::barectf {

// Specialized for each event in the generated calls.cc.
template <bool kOnCpu, class Context, Event E>
void trace(Context& context, const E& event) noexcept;

// The data pointer of barectf's callbacks. The stream reads the clock just before it calls barectf.
struct StreamTime {
  std::uint64_t now = 0;
};
inline std::uint64_t time_of_stream(void* data) { return static_cast<StreamTime*>(data)->now; }

template <bool kCoarse>
class Stream : private StreamTime {
 public:
  explicit Stream(PacketPool& pool);
  ~Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  static std::uint64_t read_clock() noexcept { return kCoarse ? Ticker::ticks() : read_ticks(); }

  void switch_task(TaskId task) noexcept {
    next_task_ = task;
    if constexpr (kCoarse) switched_ = true;
    deadline_ = 0;
  }

  void emit(const Event auto& event) noexcept { batch().emit(event); }
  void emit_on_cpu(const Event auto& event) noexcept { batch().emit_on_cpu(event); }

  // barectf asks the stream for the time, so a batch only has to leave that as it is.
  struct Batch {
    Stream& stream;

    void emit(const Event auto& event) const noexcept {
      if (stream.now >= stream.deadline_) [[unlikely]] {
        stream.record_state(stream.cpu_);
      }
      trace<false>(stream.context_, event);
    }

    void emit_on_cpu(const Event auto& event) const noexcept {
      const auto cpu = static_cast<std::uint32_t>(sched_getcpu());
      if (stream.now >= stream.deadline_ || cpu != stream.cpu_) [[unlikely]] {
        // The batch's time may be earlier than the last event of a CPU that it has moved to.
        stream.read_time();
        stream.record_state(cpu);
      }
      trace<true>(stream.context_, event);
    }
  };

  Batch batch() noexcept {
    read_time();
    return {*this};
  }

 private:
  void read_time() noexcept { now = read_clock() >> kTimeShift<kCoarse>; }
  void record_state(std::uint32_t cpu) noexcept;
  void open_packet() noexcept;
  void close_packet() noexcept;

  // From this time on, the state in the trace is out of date.
  std::uint64_t deadline_ = 0;
  std::conditional_t<kCoarse, barectf_coarse_ctx, barectf_fine_ctx> context_{};
  PacketPool& pool_;
  TaskId next_task_ = kNoTask;
  bool switched_ = false;
  // The state in the trace.
  std::uint64_t base_time_ = 0;
  std::uint64_t rank_ = 0;
  TaskId task_ = kNoTask;
  std::uint32_t cpu_ = 0;
};

extern template class Stream<false>;
extern template class Stream<true>;

}  // namespace tare::barectf
