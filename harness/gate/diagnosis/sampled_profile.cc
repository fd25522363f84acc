// tare opens the events on itself, disabled. Its children inherit them, and the kernel enables each
// child's at its exec. An inherited event can have a buffer only if it is bound to one CPU, so
// there is one for each, and their records are put in order by time.
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <list>
#include <vector>

#include "harness/command/invocation.h"
#include "harness/gate/diagnosis/profile.h"
#include "runtime/base/affinity.h"
#include "runtime/base/owned_fd.h"
#include "runtime/base/units.h"

namespace tare::gate {
namespace {

constexpr std::uint64_t kSamplePeriodNs = 125'000;
// Any user may lock this much for each CPU. It holds two seconds of samples.
constexpr std::size_t kRingBytes = 512 * kKiB;

// One of the kernel's records, whole. Each ends in its time.
struct PerfRecord {
  std::string bytes;

  template <class T>
  T at(std::size_t offset) const {
    T value{};
    std::memcpy(&value, bytes.data() + offset, sizeof value);
    return value;
  }
  std::string text_at(std::size_t offset) const { return bytes.c_str() + offset; }
  std::uint64_t time() const { return at<std::uint64_t>(bytes.size() - sizeof(std::uint64_t)); }
};

class SampleRing {
 public:
  explicit SampleRing(unsigned cpu) {
    perf_event_attr attributes{
        .type = PERF_TYPE_SOFTWARE, .size = sizeof attributes, .config = PERF_COUNT_SW_CPU_CLOCK};
    attributes.sample_period = kSamplePeriodNs;
    attributes.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
    attributes.disabled = attributes.inherit = attributes.enable_on_exec = 1;
    attributes.exclude_kernel = attributes.exclude_hv = 1;
    attributes.mmap = attributes.comm = attributes.task = attributes.sample_id_all = 1;
    event_ = OwnedFd(static_cast<int>(
        syscall(SYS_perf_event_open, &attributes, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
    mapping_ = mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE, MAP_SHARED, event_.get(), 0);
  }
  SampleRing(const SampleRing&) = delete;
  SampleRing& operator=(const SampleRing&) = delete;
  ~SampleRing() {
    if (is_open()) munmap(mapping_, mapped_bytes_);
  }

  bool is_open() const { return mapping_ != MAP_FAILED; }

  void drain(std::vector<PerfRecord>& records) {
    auto& control = *static_cast<perf_event_mmap_page*>(mapping_);
    const char* data = static_cast<const char*>(mapping_) + control.data_offset;
    const auto copy = [&](std::uint64_t from, std::size_t length) {
      const std::size_t start = from % kRingBytes;
      const std::size_t first = std::min(length, kRingBytes - start);
      return PerfRecord{std::string(data + start, first).append(data, length - first)};
    };
    // Pairs with the kernel's release of the records before the head.
    const std::uint64_t head = std::atomic_ref(control.data_head).load(std::memory_order_acquire);
    for (std::uint64_t tail = control.data_tail; tail < head; tail += records.back().bytes.size()) {
      const auto header = copy(tail, sizeof(perf_event_header)).at<perf_event_header>(0);
      records.push_back(copy(tail, header.size));
    }
    // The kernel may overwrite them once it sees this.
    std::atomic_ref(control.data_tail).store(head, std::memory_order_release);
  }

  // Of the programs on this CPU, in the kernel too.
  std::uint64_t cpu_ns() const {
    std::uint64_t count = 0;
    return read(event_.get(), &count, sizeof count) == sizeof count ? count : 0;
  }

 private:
  std::size_t mapped_bytes_ = kRingBytes + static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  OwnedFd event_;
  void* mapping_ = MAP_FAILED;
};

// Follows the processes through their forks, execs and mappings. The offsets are those of the
// records in linux/perf_event.h.
class ProcessReplay {
 public:
  explicit ProcessReplay(ObjectFiles& files) : files_(files) {}

  const Profile& profile() const { return profile_; }

  void add(const PerfRecord& record) {
    const auto header = record.at<perf_event_header>(0);
    if (header.type == PERF_RECORD_SAMPLE) {
      return add_sample(processes_[record.at<std::uint32_t>(16)], record.at<std::uint64_t>(8));
    }
    const auto pid = record.at<std::uint32_t>(8);
    if (header.type == PERF_RECORD_MMAP) {
      processes_[pid].mappings.push_back({record.at<std::uint64_t>(16),
                                          record.at<std::uint64_t>(24),
                                          record.at<std::uint64_t>(32), record.text_at(40)});
    } else if (header.type == PERF_RECORD_FORK && pid != record.at<std::uint32_t>(12)) {
      processes_[pid] = processes_[record.at<std::uint32_t>(12)];
    } else if (header.type == PERF_RECORD_COMM && pid == record.at<std::uint32_t>(12)) {
      rename(processes_[pid], record.text_at(16), (header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0);
    }
  }

  // The kernel's share is what the samples leave of the CPU time. A load's would be mixed into it.
  void add_kernel(std::uint64_t cpu_ns) {
    const double unsampled = static_cast<double>(cpu_ns) / kSamplePeriodNs - samples_;
    if (!has_load_ && unsampled > 0) profile_[{kInKernel, 0}] += unsampled;
  }

 private:
  struct Mapping {
    std::uint64_t start = 0;
    std::uint64_t length = 0;
    std::uint64_t file_offset = 0;
    std::string path;
  };
  struct Process {
    std::vector<Mapping> mappings;
    bool is_helper = false;
    bool is_load = false;
  };

  // The keeper that tare forks makes no exec, and so no record. Any other is that of a step around
  // a user's command.
  void rename(Process& process, const std::string& name, bool is_exec) {
    if (is_exec) process.mappings.clear();
    process.is_helper =
        contains({"tare-command", "tare-peak-rss", command::kNameWhileMeasuring}, name);
    if (name == command::kNameWhileMeasuring) profile_.clear();
    if (name == command::kNameAfterMeasuring) is_over_ = true;
    if (name == "subject-keeper") has_load_ = process.is_load = true;
  }

  void add_sample(const Process& process, std::uint64_t pointer) {
    ++samples_;
    if (process.is_helper || process.is_load || is_over_) return;
    const auto mapping =
        std::find_if(process.mappings.rbegin(), process.mappings.rend(),
                     [&](const Mapping& one) { return pointer - one.start < one.length; });
    if (mapping == process.mappings.rend() || mapping->path.starts_with("//")) {
      ++profile_[{"(generated code)", 0}];
    } else if (!mapping->path.starts_with('/')) {
      ++profile_[{kInKernel, 0}];  // The vDSO.
    } else {
      const std::uint64_t offset = pointer - mapping->start + mapping->file_offset;
      ++profile_[{mapping->path, files_[mapping->path].address_of_offset(offset)}];
    }
  }

  ObjectFiles& files_;
  Profile profile_;
  std::map<std::uint32_t, Process> processes_;
  double samples_ = 0;
  bool has_load_ = false;
  bool is_over_ = false;  // A service's measured load has ended.
};

}  // namespace

bool sample_programs(measure::RunContext& context, ObjectFiles& files, Profile& profile,
                     FunctionRef<void()> run) {
  std::list<SampleRing> rings;
  for (const unsigned cpu : context.cpus.empty() ? allowed_cpus() : context.cpus) {
    if (!rings.emplace_back(cpu).is_open()) return false;
  }
  std::vector<PerfRecord> records;
  const auto drain = [&] {
    for (SampleRing& ring : rings) ring.drain(records);
  };
  context.on_tick = drain;
  try {
    run();
  } catch (...) {
    context.on_tick = nullptr;
    throw;
  }
  context.on_tick = nullptr;
  drain();
  std::ranges::sort(records, {}, &PerfRecord::time);
  ProcessReplay replay(files);
  for (const PerfRecord& record : records) replay.add(record);
  std::uint64_t cpu_ns = 0;
  for (const SampleRing& ring : rings) cpu_ns += ring.cpu_ns();
  replay.add_kernel(cpu_ns);
  for (const auto& [address, samples] : replay.profile()) profile[address] += samples;
  return true;
}

}  // namespace tare::gate
