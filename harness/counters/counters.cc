#include "harness/counters/counters.h"

#include <fmt/core.h>
#include <linux/perf_event.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <map>
#include <mutex>

#include "harness/counters/event_set.h"
#include "harness/counters/events/open.h"
#include "harness/counters/events/processes.h"

namespace tare::counters {
namespace {

// Closing a probe takes milliseconds, so the events of a thread that ends in the timed region stay
// open, up to this many threads' worth.
constexpr std::size_t kMostRetiredSets = 64;

// Each thread takes a descriptor for each event, so this raises the limit as far as it goes. A
// quarter of it is left to the workload.
int claim_descriptors() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return INT_MAX;
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  if (setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  return static_cast<int>(std::min<rlim_t>(limit.rlim_cur - limit.rlim_cur / 4, INT_MAX));
}

// Adds the threads of `process` and its descendants, leaving out `tools` and their descendants.
void list_threads(const std::string& process, const std::vector<pid_t>& tools,
                  std::vector<pid_t>& threads) {
  for (const pid_t thread : threads_of(process)) threads.push_back(thread);
  for (const pid_t child : children_of(process)) {
    if (std::find(tools.begin(), tools.end(), child) != tools.end()) continue;
    list_threads(std::to_string(child), tools, threads);
  }
}

double context_switches_so_far() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_nvcsw + usage.ru_nivcsw);
}

bool is_refused_context_switches(const Counter& counter) {
  if (counter.error != EACCES && counter.error != EPERM) return false;
  const KernelEvent& event = counter.encoding.events.at(0);
  return event.type == PERF_TYPE_SOFTWARE && event.config == PERF_COUNT_SW_CONTEXT_SWITCHES &&
         event.cpu < 0;
}

}  // namespace

std::vector<pid_t> child_processes() { return children_of("self"); }

class Counters::Threads final : public ThreadWatcher {
 public:
  Threads(const std::vector<Encoding>& encodings, std::vector<pid_t> tools)
      : tools_(std::move(tools)) {
    for (const Encoding& encoding : encodings) {
      counters_.push_back(
          {on_cores_that_have_it(encoding), encoding.events.empty() ? encoding.unavailable : ""});
    }
    system_ = std::make_unique<EventSet>(counters_, share_, kWholeSystem);
  }

  void thread_begins(pid_t thread, const std::atomic<ThreadRole>& role) override {
    const std::lock_guard lock(mutex_);
    Member& member = members_[thread];  // start() may have found it a moment ago.
    if (!member.events) member.events = std::make_unique<EventSet>(counters_, share_, thread);
    member.role = &role;
  }

  void thread_ends(pid_t thread) override {
    const std::lock_guard lock(mutex_);
    Member& member = members_.at(thread);
    if (counting_) {
      member.events->read_last();
      member.tally();
    }
    if (!counting_ || retired_.size() == kMostRetiredSets) retired_.clear();
    if (counting_) retired_.push_back(std::move(member.events));
    members_.erase(thread);
  }

  void start() {
    std::vector<pid_t> threads;
    list_threads("self", tools_, threads);
    const std::lock_guard lock(mutex_);
    for (const pid_t thread : threads) {
      if (members_.contains(thread)) continue;
      members_[thread].events =
          std::make_unique<EventSet>(counters_, share_, thread, /*foreign=*/true);
    }
    for (Counter& counter : counters_) counter.tallies = {};
    counting_ = true;
    context_switches_ = -context_switches_so_far();
    system_->read_first();
    // The caller is read last here and first in stop(), so that it isn't charged for the others.
    const pid_t caller = gettid();
    for (const bool callers_turn : {false, true}) {
      for (auto& [thread, member] : members_) {
        if ((thread == caller) == callers_turn) member.events->read_first();
      }
    }
  }

  void stop() {
    const pid_t caller = gettid();
    const std::lock_guard lock(mutex_);
    for (const bool callers_turn : {true, false}) {
      for (auto& [thread, member] : members_) {
        if ((thread == caller) == callers_turn) member.events->read_last();
      }
    }
    system_->read_last();
    context_switches_ += context_switches_so_far();
    counting_ = false;
    system_->tally_as(ThreadRole::kMutator);
    for (auto& [thread, member] : members_) member.tally();
  }

  std::vector<Metric> metrics() const {
    const std::lock_guard lock(mutex_);
    std::vector<Metric> all;
    for (const Counter& counter : counters_) {
      if (counter.failure.empty()) {
        for (Metric& metric : counted(counter.encoding, counter.tallies)) {
          all.push_back(std::move(metric));
        }
      } else if (is_refused_context_switches(counter)) {
        Metric& metric = all.emplace_back(not_counted(counter.encoding, ""));
        metric.value = context_switches_;
        metric.coverage = 1;
        metric.note = "from getrusage, and so not split by thread, as perf's is " + counter.failure;
      } else {
        all.push_back(not_counted(counter.encoding, counter.failure));
      }
    }
    return all;
  }

 private:
  struct Member {
    std::unique_ptr<EventSet> events;
    // Null for a thread that only /proc showed, such as one of a tracer's daemon.
    const std::atomic<ThreadRole>* role = nullptr;

    void tally() const {
      events->tally_as(role != nullptr ? role->load(std::memory_order_relaxed)
                                       : ThreadRole::kTracer);
    }
  };

  // Called from EventSet's constructor, so the pointer to that set may still be null.
  void close_unneeded() {
    retired_.clear();
    if (system_) system_->close_starved();
    for (auto& [thread, member] : members_) {
      if (member.events) member.events->close_starved();
    }
  }

  const std::vector<pid_t> tools_;
  const DescriptorShare share_{claim_descriptors(), [this] { close_unneeded(); }};
  mutable std::mutex mutex_;  // Guards all below. The thread watch's mutex is taken before it.
  std::vector<Counter> counters_;
  std::unique_ptr<EventSet> system_;
  std::map<pid_t, Member> members_;
  std::vector<std::unique_ptr<EventSet>> retired_;
  bool counting_ = false;
  double context_switches_ = 0;
};

Counters::Counters(const std::vector<Encoding>& encodings, std::vector<pid_t> tools)
    : threads_(std::make_unique<Threads>(encodings, std::move(tools))) {
  declare_mutator_thread();
  threads_->thread_begins(gettid(), this_thread_role);
  watch_threads(threads_.get());
}

Counters::~Counters() { watch_threads(nullptr); }

void Counters::start() { threads_->start(); }

void Counters::stop() { threads_->stop(); }

std::vector<Metric> Counters::metrics() const { return threads_->metrics(); }

}  // namespace tare::counters
