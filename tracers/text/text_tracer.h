// The baseline that formats at the call site, and is otherwise as cheap as a logger can be: format
// strings are compiled, each thread fills a page of its own, and nothing is written to a file. Full
// pages are recycled oldest first. A line is
//
//   1700000000123456789 t42 ints: first=1 second=2
//
// with the time in UTC nanoseconds and the task (or `c` and the CPU). A two-byte length before it
// stands in for the newline, which a string field could hold.
#pragma once

#include <fmt/compile.h>
#include <sched.h>

#include <array>
#include <atomic>
#include <deque>
#include <memory>
#include <mutex>

#include "runtime/base/clock.h"
#include "tare/tracer.h"
#include "tracers/support/cut.h"
#include "tracers/support/format_message.h"

namespace tare {

class TextTracer {
  struct Page;

 public:
  static constexpr std::string_view kSummary = "formats each event as text at the call site";
  static constexpr TracerPromises kPromises{.bounded_memory = true,
                                            .keeps_newest = true,
                                            .counts_aged_out = true,
                                            .binary_strings = true,
                                            .thread_exit_safe = true,
                                            .survives_unloading = true};

  class Writer {
   public:
    explicit Writer(TextTracer& tracer) : tracer_(tracer) {}
    ~Writer() { tracer_.retire(page_); }
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;

    void switch_task(TaskId task) noexcept { task_ = task; }
    void emit(const Event auto& event) noexcept { write('t', task_, event); }
    void emit_on_cpu(const Event auto& event) noexcept {
      write('c', static_cast<std::uint32_t>(sched_getcpu()), event);
    }

   private:
    template <Event E>
    void write(char context, std::uint32_t context_id, const E& event) noexcept {
      constexpr std::size_t kLongestLine = 40 + E::kInfo.name.size() + E::kInfo.format.size() +
                                           E::kInfo.fields.size() * kLongestPeerString;
      std::array<char, kLongestLine> line;
      char* end = fmt::format_to(line.data(), FMT_COMPILE("{} {}{} {}: "), read_clock(), context,
                                 context_id, E::kInfo.name);
      end = event.apply(
          [end](auto... fields) { return format_message<E>(end, cut_if_string(fields)...); });
      append({line.data(), end});
    }

    void append(std::string_view line) noexcept;

    TextTracer& tracer_;
    Page* page_ = nullptr;
    TaskId task_ = kNoTask;
  };

  explicit TextTracer(const TracerConfig& config);
  ~TextTracer();

  static std::uint64_t read_clock() noexcept { return utc_ns(); }
  Writer attach_thread() { return Writer(*this); }
  TraceTotals read_back(TraceVisitor visit);

 private:
  void retire(Page* page) noexcept;
  // Returns null if writers hold every page.
  Page* take_page() noexcept;

  const std::size_t most_pages_;
  std::atomic<std::uint64_t> lost_events_{0};
  std::mutex mutex_;  // Guards the rest.
  std::vector<std::unique_ptr<Page>> pages_;
  std::deque<Page*> retired_;  // Oldest first.
  std::uint64_t aged_out_events_ = 0;
};

}  // namespace tare
