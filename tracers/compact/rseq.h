// Appends to a CPU's page with a restartable sequence: if the thread is preempted, moved or
// signalled between the labels 1 and 2, the kernel sends it to label 4 instead of letting it go on.
// The last instruction, the store of the page's commit, is the only one whose effect counts.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/base/cpu.h"
#include "tracers/compact/lanes.h"

// The sanitizers cannot see into assembly, so they get the portable path.
#if defined(TARE_X86_64) && __has_include(<sys/rseq.h>) && !defined(__SANITIZE_THREAD__) && \
    !defined(__SANITIZE_ADDRESS__)
#define TARE_COMPACT_RSEQ 1
#include <sys/rseq.h>
#endif

namespace tare::compact {

// A sequence copies whole words, so it may write this far past the end of its record.
inline constexpr std::size_t kRseqOvershoot = 7;

// A CPU's lane as a writer found it.
struct CpuView {
  std::uint32_t cpu;
  const CpuLane* lane;
  std::uint64_t word;
  Page* page;
  std::uint32_t commit;
};

#ifdef TARE_COMPACT_RSEQ

inline bool rseq_registered() noexcept { return __rseq_size > 0; }
inline std::ptrdiff_t rseq_area() noexcept { return __rseq_offset; }

// Above any real CPU if the thread has no rseq.
[[gnu::always_inline]] inline std::uint32_t rseq_cpu(std::ptrdiff_t area) noexcept {
  std::uint32_t cpu = 0;
  asm volatile("movl %%fs:4(%1), %0" : "=r"(cpu) : "r"(area) : "memory");
  return cpu;
}

// Appends `size` bytes that hold one event, unless `view` is out of date or the sequence is
// interrupted. kWords is their length in words, or 0 if that isn't a constant.
template <std::size_t kWords>
[[gnu::always_inline]] inline bool rseq_append(std::ptrdiff_t area, const CpuView& view,
                                               const std::uint64_t* words, std::size_t size,
                                               std::uint64_t ticks) noexcept {
  static_assert(offsetof(rseq, cpu_id) == 4 && offsetof(rseq, rseq_cs) == 8);
  const auto commit = static_cast<std::uint32_t>(view.commit + kOneEvent + size);
  // "?" keeps each piece in the section group of the function, with which the linker may drop it.
  // The descriptor is withdrawn afterwards, as the kernel would fault on it after a dlclose.
  asm goto(
      R"(
      .pushsection __rseq_cs, "aw?"
      .balign 32
  3:  .long 0, 0
      .quad 1f, 2f - 1f, 4f
      .popsection
      .pushsection __rseq_failure, "ax?"
      .byte 0x0f, 0xb9, 0x3d
      .long %c[signature]
  4:  movq $0, %%fs:8(%[area])
      jmp %l[interrupted]
      .popsection
      leaq 3b(%%rip), %%rax
      movq %%rax, %%fs:8(%[area])
  1:  cmpl %[cpu], %%fs:4(%[area])
      jne 4b
      cmpq %[word], (%[lane])
      jne 4b
      cmpl %[old_commit], 4(%[page])
      jne 4b
      .if %c[count]
        .set .Ltare_offset, 0
        .rept %c[count]
          movq .Ltare_offset(%[words]), %%xmm15
          movq %%xmm15, .Ltare_offset(%[to])
          .set .Ltare_offset, .Ltare_offset + 8
        .endr
      .else
        xorl %%eax, %%eax
  5:    movq (%[words], %%rax), %%xmm15
        movq %%xmm15, (%[to], %%rax)
        addq $8, %%rax
        cmpq %[size], %%rax
        jb 5b
      .endif
      movq %[ticks], (%[last])
      movl %[commit], 4(%[page])
  2:  movq $0, %%fs:8(%[area])
      )"
      :
      : [area] "r"(area), [cpu] "r"(view.cpu), [lane] "r"(view.lane), [word] "r"(view.word),
        [page] "r"(view.page), [old_commit] "r"(view.commit), [commit] "r"(commit),
        [words] "r"(words), [to] "r"(view.page->at(bytes_of(view.commit))), [size] "rme"(size),
        [last] "r"(&view.page->last_ticks[events_of(commit) % 2]), [ticks] "r"(ticks),
        [count] "i"(kWords), [signature] "i"(RSEQ_SIG)
      : "rax", "xmm15", "cc", "memory"
      : interrupted);
  return true;
interrupted:
  return false;
}

#else

inline bool rseq_registered() noexcept { return false; }
inline std::ptrdiff_t rseq_area() noexcept { return 0; }
inline std::uint32_t rseq_cpu(std::ptrdiff_t /*area*/) noexcept { return ~0U; }

template <std::size_t kWords>
bool rseq_append(std::ptrdiff_t /*area*/, const CpuView& /*view*/, const std::uint64_t* /*words*/,
                 std::size_t /*size*/, std::uint64_t /*ticks*/) noexcept {
  return false;
}

#endif

}  // namespace tare::compact
