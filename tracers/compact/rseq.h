// Appends to a CPU's page with a restartable sequence: if the thread is preempted, migrated or
// signalled between the labels 1 and 2, the kernel sends it to label 4 instead of letting it go on.
// Nothing takes effect until the last instruction, which stores the page's commit.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/base/cpu.h"
#include "tracers/compact/encoding.h"
#include "tracers/compact/lanes.h"

// The sanitizers cannot see into assembly, so they get the portable path.
#if defined(TARE_X86_64) && __has_include(<sys/rseq.h>) && !defined(__SANITIZE_THREAD__) && \
    !defined(__SANITIZE_ADDRESS__)
#define TARE_COMPACT_RSEQ 1
#include <sys/rseq.h>
#endif

namespace tare::compact {

// A sequence copies in pieces of this size, so it may read and write past the end of its record.
inline constexpr std::size_t kRseqPieceBytes = 16;
inline constexpr std::size_t kRseqPageLimit = kPageBytes - kRseqPieceBytes;

// An event for rseq_emit(), which computes the record's first four bytes itself. The rest are the
// first kWords of `words`, or are at `bytes` if kWords is kFromMemory.
struct RseqEvent {
  std::uint64_t ticks;
  std::uint64_t bound;  // As in SiteCodes.
  std::size_t size;
  std::array<std::uint64_t, 3> words;
  const std::byte* bytes;
};
inline constexpr int kFromMemory = -1;

inline constexpr std::uint32_t kNoRseqCpu = ~0U;

// A CPU's lane as a writer found it.
struct CpuView {
  std::ptrdiff_t area;  // The writer's rseq area.
  std::uint32_t cpu;
  const CpuLane* lane;
  std::uint64_t word;
  Page* page;
  std::uint32_t commit;
};

#ifdef TARE_COMPACT_RSEQ

static_assert(offsetof(rseq, cpu_id) == 4 && offsetof(rseq, rseq_cs) == 8);
static_assert(offsetof(PageHeader, commit) == 4 && offsetof(PageHeader, last_ticks) == 16);
static_assert(sizeof(CpuLane) == 1 << 6 && kPageBytes == 1 << 12 && kOneEvent == 1 << 16);

// The flag "?" puts each fragment in the function's section group, so the linker drops them
// together.
#define TARE_RSEQ_BEGIN                    \
  ".pushsection __rseq_cs, \"aw?\"\n"      \
  ".balign 32\n"                           \
  "3: .long 0, 0\n"                        \
  ".quad 1f, 2f - 1f, 4f\n"                \
  ".popsection\n"                          \
  ".pushsection __rseq_failure, \"ax?\"\n" \
  ".byte 0x0f, 0xb9, 0x3d\n"               \
  ".long %c[signature]\n"                  \
  "4: movq $0, %%fs:8(%[area])\n"          \
  "jmp %l[failed]\n"                       \
  ".popsection\n"                          \
  "9: leaq 3b(%%rip), %%rax\n"             \
  "movq %%rax, %%fs:8(%[area])\n"          \
  "1:\n"
// Clears the thread's rseq_cs, because the kernel would fault on the descriptor after a dlclose.
#define TARE_RSEQ_END "2: movq $0, %%fs:8(%[area])\n"

inline constexpr bool kHasRseqSequences = true;

inline bool rseq_registered() noexcept { return __rseq_size > 0; }
inline std::ptrdiff_t rseq_area() noexcept { return __rseq_offset; }

inline std::ptrdiff_t from_thread_pointer(const void* address) noexcept {
  std::intptr_t thread_pointer = 0;
  asm volatile("movq %%fs:0, %0" : "=r"(thread_pointer));
  return reinterpret_cast<std::intptr_t>(address) - thread_pointer;
}

// The calling thread's CPU, or a number above any real CPU if the thread has no rseq.
inline std::uint32_t rseq_cpu(std::ptrdiff_t area) noexcept {
  std::uint32_t cpu = 0;
  asm volatile("movl %%fs:4(%1), %0" : "=r"(cpu) : "r"(area) : "memory");
  return cpu;
}

// The fast path. Returns false, having changed nothing, if the CPU has no page with room, the delta
// doesn't fit, or the sequence is interrupted. With kClamp, an event is no earlier than the one
// before. `page_zero` is where a page numbered 0 would be.
template <int kWords, bool kPacked, bool kClamp>
[[gnu::always_inline]] inline bool rseq_emit(std::ptrdiff_t area, const Tables* tables,
                                             const std::uintptr_t& page_zero,
                                             const RseqEvent& event) noexcept {
#ifndef __OPTIMIZE__
  return false;  // Unoptimised, the operands need more registers than there are.
#endif
  // rax: the page. ecx: its commit. rdx: the record. rsi: the delta, then an index.
  // rdi: the offset of the last event's time in last_ticks.
  // The page and its commit are the thread's guesses, for the reason that guess_record() gives. If
  // one is wrong, the code at 6 or 7 corrects it and starts again.
  // A thread without rseq has a CPU of -1 or -2, whose lanes never have a page.
  asm goto(TARE_RSEQ_BEGIN R"(
      movq tare_compact_thread@gottpoff(%%rip), %%rdi
      movslq %%fs:4(%[area]), %%rsi
      shlq $6, %%rsi
      movl %%fs:32(%%rdi), %%eax
      cmpl %c[cpus](%[tables], %%rsi), %%eax
      jne 6f
      .pushsection __rseq_failure, "ax?"
  6:  movl %c[cpus](%[tables], %%rsi), %%eax
      movl %%eax, %%fs:32(%%rdi)
      jmp 9b
  7:  movl 4(%%rax), %%ecx
      movl %%ecx, %%fs:36(%%rdi)
      jmp 9b
      .popsection
      shlq $12, %%rax
      jz 4b
      addq %[page_zero], %%rax
      movl %%fs:36(%%rdi), %%ecx
      cmpl 4(%%rax), %%ecx
      jne 7b
      movzwl %%cx, %%edx
      cmpq %[most_used], %%rdx
      ja 4b
      addq %%rax, %%rdx
      movq %%rcx, %%rsi
      addq %[growth], %%rsi
      movl %%esi, %%fs:36(%%rdi)
      movl %%ecx, %%edi
      shrl $13, %%edi
      andl $8, %%edi
      movq %[ticks], %%rsi
      .if %c[clamp]
        cmpq 16(%%rax, %%rdi), %%rsi
        cmovbq 16(%%rax, %%rdi), %%rsi
      .endif
      xorl $8, %%edi
      movq %%rsi, 16(%%rax, %%rdi)
      xorl $8, %%edi
      subq 16(%%rax, %%rdi), %%rsi
      cmpq %[bound], %%rsi
      jae 4b
      .if %c[packed]
        shll %[code_bits], %%esi
        leal -%c[bias](%%rsi, %[bound]), %%esi
      .endif
      movl %%esi, (%%rdx)
      .if %c[words] > 0
        movq %[word0], 4(%%rdx)
      .endif
      .if %c[words] > 1
        movq %[word1], 12(%%rdx)
      .endif
      .if %c[words] > 2
        movq %[word2], 20(%%rdx)
      .endif
      .if %c[words] < 0
        movl $4, %%esi
  5:    movups -4(%[word0], %%rsi), %%xmm15
        movups %%xmm15, (%%rdx, %%rsi)
        addl $16, %%esi
        cmpq %[size], %%rsi
        jb 5b
      .endif
      addq %[growth], %%rcx
      movl %%ecx, 4(%%rax)
      )" TARE_RSEQ_END
           :
           : [area] "r"(area), [tables] "r"(tables), [page_zero] "m"(page_zero),
             [ticks] "rm"(event.ticks), [bound] "r"(event.bound), [size] "rme"(event.size),
             [most_used] "rme"(kRseqPageLimit - event.size), [growth] "rme"(kOneEvent + event.size),
             [word0] "re"(kWords == kFromMemory ? reinterpret_cast<std::uintptr_t>(event.bytes)
                                                : event.words[0]),
             [word1] "re"(event.words[1]), [word2] "re"(event.words[2]), [words] "i"(kWords),
             [cpus] "i"(offsetof(Tables, cpus)), [packed] "i"(kPacked),
             [code_bits] "i"(geometry_of(Layout::kPacked).code_bits), [clamp] "i"(kClamp),
             [bias] "i"(geometry_of(Layout::kPacked).bound_bias()), [signature] "i"(RSEQ_SIG)
           : "rax", "rcx", "rdx", "rsi", "rdi", "xmm15", "cc", "memory"
           : failed);
  return true;
failed:
  return false;
}

// The slow path's sequence. Appends `size` bytes that hold `events` events, and returns false if
// `view` is out of date or the sequence is interrupted.
inline bool rseq_append(const CpuView& view, const std::byte* bytes, std::size_t size,
                        std::uint64_t ticks, std::uint32_t events = 1) noexcept {
  const auto commit = static_cast<std::uint32_t>(view.commit + events * kOneEvent + size);
  asm goto(
      TARE_RSEQ_BEGIN R"(
      cmpl %[cpu], %%fs:4(%[area])
      jne 4b
      cmpq %[word], (%[lane])
      jne 4b
      cmpl %[old_commit], 4(%[page])
      jne 4b
      xorl %%eax, %%eax
  5:  movups (%[bytes], %%rax), %%xmm15
      movups %%xmm15, (%[to], %%rax)
      addq $16, %%rax
      cmpq %[size], %%rax
      jb 5b
      movq %[ticks], (%[last])
      movl %[commit], 4(%[page])
      )" TARE_RSEQ_END
      :
      : [area] "r"(view.area), [cpu] "r"(view.cpu), [lane] "r"(view.lane), [word] "r"(view.word),
        [page] "r"(view.page), [old_commit] "r"(view.commit), [commit] "r"(commit),
        [bytes] "r"(bytes), [to] "r"(view.page->at(bytes_of(view.commit))), [size] "rm"(size),
        [last] "r"(&view.page->last_ticks[events_of(commit) % 2]), [ticks] "r"(ticks),
        [signature] "i"(RSEQ_SIG)
      : "rax", "xmm15", "cc", "memory"
      : failed);
  return true;
failed:
  return false;
}

#undef TARE_RSEQ_BEGIN
#undef TARE_RSEQ_END

#else

inline constexpr bool kHasRseqSequences = false;

inline bool rseq_registered() noexcept { return false; }
inline std::ptrdiff_t rseq_area() noexcept { return 0; }
inline std::ptrdiff_t from_thread_pointer(const void* /*address*/) noexcept { return 0; }
inline std::uint32_t rseq_cpu(std::ptrdiff_t /*area*/) noexcept { return kNoRseqCpu; }

template <int kWords, bool kPacked, bool kClamp>
bool rseq_emit(std::ptrdiff_t /*area*/, const Tables* /*tables*/,
               const std::uintptr_t& /*page_zero*/, const RseqEvent& /*event*/) noexcept {
  return false;
}

inline bool rseq_append(const CpuView& /*view*/, const std::byte* /*bytes*/, std::size_t /*size*/,
                        std::uint64_t /*ticks*/, std::uint32_t /*events*/ = 1) noexcept {
  return false;
}

#endif

}  // namespace tare::compact
