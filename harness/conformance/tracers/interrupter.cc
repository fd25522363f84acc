#include "harness/conformance/tracers/interrupter.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "harness/conformance/check.h"
#include "runtime/base/cpu.h"
#include "runtime/base/random.h"

namespace tare::conformance::tracers {
namespace {

constexpr std::uint32_t kMostPoints = 1500;  // A step takes 30 us in a virtual machine.

struct Interruption {
  FunctionRef<bool(std::uintptr_t)> at_point;
  StraddlingText* text;
  std::uint32_t passed = 0;
  std::uint32_t restarts = 0;

  // Returns whether to stop at the next point too.
  bool pass_point(std::uintptr_t address) {
    const int saved_errno = errno;
    const bool wants_more = at_point(address);
    errno = saved_errno;
    return wants_more && ++passed < kMostPoints;
  }
};

// Set from just before the event to just after it.
std::atomic<Interruption*> interruption;

void set_handler(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO;
  sigaction(signal, &action, nullptr);
}

void on_closed_page(int /*signal*/, siginfo_t* /*info*/, void* /*context*/) {
  Interruption* const current = interruption.exchange(nullptr);
  if (current == nullptr) {
    // This is the tracer's own fault, which now recurs and kills the process.
    std::signal(SIGSEGV, SIG_DFL);
    return;
  }
  current->text->set_closed(false);
  current->pass_point(0);
}

#if defined(TARE_X86_64) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)

// Whether the next instruction is a system call that stepping must not enter. A trap while SIGTRAP
// is blocked kills the process, and a new thread would inherit the trap flag.
bool must_stop_before(const mcontext_t& machine) {
  const auto* code = reinterpret_cast<const std::uint8_t*>(machine.gregs[REG_RIP]);
  if (code[0] != 0x0f || code[1] != 0x05) return false;  // Not `syscall`.
  const greg_t call = machine.gregs[REG_RAX];
  return call == SYS_rt_sigprocmask || call == SYS_clone || call == SYS_clone3 || call == SYS_vfork;
}

// Whether `address` is an rseq abort handler, which follows this signature. A trap inside a
// sequence sends the thread there, so an event that retries would never end.
bool was_restarted(std::uintptr_t address) {
  constexpr std::string_view kSignature = "\x53\x30\x05\x53";
  return address % 4096 >= kSignature.size() &&
         std::string_view(reinterpret_cast<const char*>(address - kSignature.size()),
                          kSignature.size()) == kSignature;
}

void on_trap(int /*signal*/, siginfo_t* /*info*/, void* context) {
  constexpr greg_t kTrapFlag = 0x100;
  mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
  machine.gregs[REG_EFL] &= ~kTrapFlag;
  Interruption* const current = interruption;
  if (current == nullptr) return;
  const auto address = static_cast<std::uintptr_t>(machine.gregs[REG_RIP]);
  if (was_restarted(address)) ++current->restarts;
  if (current->pass_point(address) && current->restarts < 2 && !must_stop_before(machine)) {
    machine.gregs[REG_EFL] |= kTrapFlag;
  }
}

void start_stepping() { asm volatile("int3" ::: "memory"); }

// An emulator may deliver the first trap, and ignore the flag.
bool can_step() {
  if (std::getenv("TARE_PORTABLE") != nullptr) return false;
  set_handler(SIGTRAP, on_trap);
  const auto go_on = [](std::uintptr_t /*address*/) { return true; };
  Interruption trial{go_on, nullptr};
  interruption = &trial;
  asm volatile("int3; nop; nop" ::: "memory");
  interruption = nullptr;
  return trial.passed > 1;
}

#else

void start_stepping() {}
bool can_step() { return false; }

#endif

}  // namespace

StraddlingText::StraddlingText()
    : page_bytes_(sysconf(_SC_PAGESIZE)),
      pages_(static_cast<char*>(mmap(nullptr, 2 * page_bytes_, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
  if (pages_ == MAP_FAILED) skip("two pages cannot be mapped");
}

StraddlingText::~StraddlingText() { munmap(pages_, 2 * page_bytes_); }

Stream::TextBuffer& StraddlingText::buffer() noexcept {
  return *reinterpret_cast<Stream::TextBuffer*>(pages_ + page_bytes_ - kWholeStringBytes / 2);
}

void StraddlingText::set_closed(bool closed) noexcept {
  mprotect(pages_ + page_bytes_, page_bytes_, closed ? PROT_NONE : PROT_READ | PROT_WRITE);
}

Interrupter::Interrupter(AnyWriter& writer, Stream& stream)
    : writer_(writer), stream_(stream), uses_trap_flag_(can_step()) {
  if (!uses_trap_flag_) set_handler(SIGSEGV, on_closed_page);
  stream.emit(writer, kCountingMarks - 1);  // The first events bind symbols and take slow paths.
  usual_.reserve(kMostPoints);              // The handler must not allocate.
  step_through(writer, stream, [this](std::uintptr_t address) {
    usual_.push_back(address);
    return true;
  });
}

void Interrupter::step_through(AnyWriter& writer, Stream& stream,
                               FunctionRef<bool(std::uintptr_t)> at_point) {
  const Stream::Prepared mark = stream.prepare(text_.buffer());
  Interruption current{at_point, &text_};
  interruption = &current;
  if (uses_trap_flag_) {
    start_stepping();
  } else {
    text_.set_closed(true);
  }
  writer.emit(stream.context, *mark.event, mark.fields.data());
  interruption = nullptr;
  text_.set_closed(false);
}

Interrupter::Points Interrupter::points(std::uint32_t most) const {
  const auto span = std::max(static_cast<std::uint32_t>(usual_.size()), 1U);
  const std::uint32_t count = std::min(most, span);
  const std::uint32_t offset = Random(seed(), stream_.id).below(span);
  Points spread(count);
  for (std::uint32_t at = 0; at < count; ++at) spread[at] = (at * span + offset) / count;
  return spread;
}

void Interrupter::emit(std::span<const std::uint32_t> points, FunctionRef<void()> act) {
  std::uint32_t passed = 0;
  step_through(writer_, stream_, [&](std::uintptr_t /*address*/) {
    if (points.front() != passed++) return true;
    act();
    points = points.subspan(1);
    return !points.empty();
  });
}

void Interrupter::emit_at_each(std::uint32_t most, FunctionRef<void()> act,
                               FunctionRef<void()> after_event) {
  for (const std::uint32_t point : points(most)) {
    stage(fmt::format("interrupting an event of {} at point {} of {}", stream_.name(), point,
                      usual_.size()));
    emit(std::array{point}, act);
    after_event();
  }
}

void Interrupter::emit_first_of_thread(AnyTracer& tracer, Oracle& oracle, std::uint32_t stride,
                                       FunctionRef<void(AnyWriter&)> act) {
  constexpr TaskId kTask = 3;
  Stream& stream = stream_.context == TraceContext::kTask
                       ? oracle.for_task(kTask, MarkSize::kLong)
                       : oracle.for_cpu(stream_.context_id, MarkSize::kLong);
  stage("interrupting a new thread's first event, of " + stream.name());
  std::uint64_t unusual = seed();
  std::jthread([&] {
    const auto writer = attach_as(tracer, kTask);
    step_through(*writer, stream, [&](std::uintptr_t address) {
      if (std::ranges::find(usual_, address) == usual_.end() && unusual++ % stride == 0)
        act(*writer);
      return true;
    });
  }).join();
}

}  // namespace tare::conformance::tracers
