// Lets CPU context run its rseq sequences under Callgrind, which has no rseq, so that tare
// simulates the instructions that really run. It is for tare's simulations, and not for programs.
//
// Nothing restarts a sequence under Callgrind. So the tracer gives each thread a fake rseq area,
// with a CPU number that no other thread has: a thread that is preempted in a sequence finds its
// lane as it left it. Only a sweep touches another thread's lane, and it waits for the sequence to
// end. A signal handler must not trace in CPU context, as it would share the lane of the thread
// that it interrupts.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tare::compact {

// Modules that are made from now on use the stand-in. No module may exist yet. It does nothing in a
// build that has no rseq sequences.
void use_rseq_stand_in() noexcept;
bool rseq_stand_in_is_used() noexcept;

// The offset of each thread's area from its thread pointer.
std::ptrdiff_t stand_in_area() noexcept;

// Gives the calling thread a CPU number, which must be its alone until it gives the number back.
void take_stand_in_cpu(std::uint32_t cpu) noexcept;
void give_back_stand_in_cpu() noexcept;
void forget_stand_in_cpus_after_fork() noexcept;

// Returns once every sequence that other threads had under way has ended.
void wait_for_stand_in_sequences() noexcept;

}  // namespace tare::compact
