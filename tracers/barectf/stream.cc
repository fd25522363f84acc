#include "tracers/barectf/stream.h"

namespace tare::barectf {

template <bool kCoarse>
Stream<kCoarse>::Stream(PacketPool& pool) : pool_(pool) {
  static constexpr auto kSelf = [](void* data) {
    return static_cast<Stream*>(static_cast<StreamTime*>(data));
  };
  const barectf_platform_callbacks callbacks{
      .ticks_clock_get_value = time_of_stream,
      .is_backend_full = [](void* data) -> int {
        return !kSelf(data)->pool_.exchange(kSelf(data)->context_.parent);
      },
      .open_packet = [](void* data) { kSelf(data)->open_packet(); },
      .close_packet = [](void* data) { kSelf(data)->close_packet(); }};
  // The stream starts with a full packet that has no memory, so that a thread takes a real packet
  // only when it first emits.
  barectf_init(&context_, nullptr, 0, callbacks, static_cast<StreamTime*>(this));
  barectf_packet_set_buf(&context_, nullptr, pool.packet_bytes());
  pool.attach(context_.parent);
}

template <bool kCoarse>
Stream<kCoarse>::~Stream() {
  close_packet();
  pool_.detach(context_.parent);
}

template <bool kCoarse>
void Stream<kCoarse>::open_packet() noexcept {
  base_time_ = now;
  if constexpr (kCoarse) {
    barectf_coarse_open_packet(&context_, task_, cpu_, rank_);
  } else {
    barectf_fine_open_packet(&context_, task_, cpu_);
  }
}

template <bool kCoarse>
void Stream<kCoarse>::close_packet() noexcept {
  if constexpr (kCoarse) {
    barectf_coarse_close_packet(&context_);
  } else {
    barectf_fine_close_packet(&context_);
  }
}

template <bool kCoarse>
void Stream<kCoarse>::record_state(std::uint32_t cpu) noexcept {
  constexpr std::uint64_t kWrap = std::uint64_t{1} << 8 * sizeof(Timestamp<kCoarse>);
  // A state record is skipped if no packet is open, since the next packet's header will hold the
  // state.
  const auto record = [this]([[maybe_unused]] auto fine, [[maybe_unused]] auto coarse,
                             auto... fields) {
    if (context_.parent.packet_is_open == 0) return;
    if constexpr (kCoarse) {
      coarse(&context_, fields...);
    } else {
      fine(&context_, fields...);
    }
  };
  if (now - base_time_ >= kWrap) {
    base_time_ = now;
    record(barectf_fine_trace_e000_time, barectf_coarse_trace_e000_time, now);
  }
  deadline_ = base_time_ + kWrap;
  if constexpr (kCoarse) {
    // Even a task that comes back needs a new rank, since it may have been elsewhere.
    if (switched_) {
      switched_ = false;
      task_ = next_task_;
      rank_ = read_ticks();
      record(nullptr, barectf_coarse_trace_e001_task, task_, rank_);
    }
  } else if (task_ != next_task_) {
    task_ = next_task_;
    record(barectf_fine_trace_e001_task, nullptr, task_);
  }
  if (cpu != cpu_) {
    cpu_ = cpu;
    record(barectf_fine_trace_e002_cpu, barectf_coarse_trace_e002_cpu, cpu_);
  }
}

template class Stream<false>;
template class Stream<true>;

}  // namespace tare::barectf
