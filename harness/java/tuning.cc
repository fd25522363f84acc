#include "harness/java/tuning.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "runtime/base/errors.h"
#include "runtime/base/process.h"
#include "runtime/base/units.h"

namespace tare::java {
namespace {

struct CollectorTraits {
  std::string_view name;
  bool is_concurrent = true;
  bool compresses_references = true;
  bool heap_is_shared_memory = false;  // The kernel then has another switch for its huge pages.
  const char* pause_tags = "gc";       // Under which it logs its pauses.
};

constexpr auto kTraits =
    std::to_array<CollectorTraits>({{.name = "g1"},
                                    {.name = "zgc",
                                     .compresses_references = false,
                                     .heap_is_shared_memory = true,
                                     .pause_tags = "gc,gc+phases"},
                                    {.name = "shenandoah"},
                                    {.name = "parallel", .is_concurrent = false}});

enum class When : std::uint8_t { kAlways, kForLatency, kSurvivorsLast, kNearlyAllDieYoung };

struct Option {
  const char* text;
  std::string_view collector{};  // Empty for all.
  When when = When::kAlways;
  int first_jdk = 0;
  int last_jdk = 1000;
};

constexpr int kFirstJdkWithCompactHeaders = 25;
// Compressed references reach 32 GiB, less the heap's alignment.
constexpr std::uint64_t kLargestCompressedHeapBytes = 31 * kGiB;

// Each collector is left to size its threads, and mostly its generations, as its guide advises. An
// option that depends on the workload is here because it measured better.
constexpr auto kOptions = std::to_array<Option>({
    // With the heap's size fixed too, the timed region takes no page fault.
    {"-XX:+AlwaysPreTouch"},
    // Most objects lose a word. It is an experiment in 24.
    {.text = "-XX:+UseCompactObjectHeaders", .first_jdk = kFirstJdkWithCompactHeaders},
    // Its counters are in a mapped file, and writing to that can lengthen a pause.
    {"-XX:-UsePerfData"},
    // Signals then end the process as they end any other subject.
    {"-Xrs"},
    {"--enable-native-access=ALL-UNNAMED"},
    {"-XX:+UnlockExperimentalVMOptions"},

    // Survivors that will last are promoted at once, and not copied again and again first.
    {"-XX:MaxTenuringThreshold=0", "g1", When::kSurvivorsLast},
    // The default goal of 200 ms is for throughput. G1 meets a goal by shrinking its young
    // generation, which otherwise stops at 5% of the heap.
    {"-XX:MaxGCPauseMillis=1", "g1", When::kForLatency},
    {"-XX:G1NewSizePercent=1", "g1", When::kForLatency},

    // ZGC's guide recommends generations, which are its default from 23.
    {"-XX:+ZGenerational", "zgc", When::kAlways, 21, 22},
    {"-XX:MaxTenuringThreshold=0", "zgc", When::kSurvivorsLast},

    // Generations spare it from marking the long-lived data, but only cost where that keeps dying.
    {"-XX:ShenandoahGCMode=generational", "shenandoah", When::kNearlyAllDieYoung, 25},
    // The pacer holds an allocating thread for milliseconds. That saves a thread which allocates
    // flat out from a long pause, but makes requests late. It is gone from 26.
    {"-XX:-ShenandoahPacing", "shenandoah", When::kForLatency, 0, 25},

    // Unless the old generation has room for all of the young one, every collection is a full one.
    {"-Xmn{young_bytes}", "parallel", When::kNearlyAllDieYoung},
    // A young pause takes as long as there are survivors to copy.
    {"-Xmn4m", "parallel", When::kForLatency},
    {"-XX:MaxTenuringThreshold=0", "parallel", When::kForLatency},
});

template <class Table>
const typename Table::value_type& row_named(const Table& table, std::string_view name) {
  Strings names;
  for (const auto& row : table) {
    if (name == row.name) return row;
    names.emplace_back(row.name);
  }
  throw unknown_name("", "collector", name, names);
}

const CollectorTraits& traits_of(const Toolchain& toolchain) {
  return row_named(kTraits, toolchain.collector.name);
}

int major_version(const Toolchain& toolchain) { return std::stoi(toolchain.version); }

bool shared_memory_gets_huge_pages() {
  std::string choices;
  std::getline(std::ifstream("/sys/kernel/mm/transparent_hugepage/shmem_enabled"), choices);
  return choices.find("[never]") == std::string::npos &&
         choices.find("[deny]") == std::string::npos;
}

// What the JVM says if it can't start with these options, or empty.
std::string refusal_of(const Toolchain& toolchain, const Strings& options) {
  Strings command{toolchain.home + "/bin/java", toolchain.collector.flag};
  command.insert(command.end(), options.begin(), options.end());
  command.emplace_back("-version");
  const ProgramResult ended = run_program(command);
  if (ended.status.code == 0) return {};
  return fmt::format("JDK {} says: {}", toolchain.version,
                     join(split(trim(ended.output + ended.errors), '\n'), " "));
}

}  // namespace

Toolchain::Toolchain(std::string_view collector_name, std::string jdk_home, std::string jdk_version,
                     std::string class_folder)
    : collector(row_named(command::kJvmCollectors, collector_name)),
      home(std::move(jdk_home)),
      version(std::move(jdk_version)),
      classes(std::move(class_folder)) {}

std::vector<Parameter> collector_parameters() {
  return {
      {"heap_basis", "what heap=3x multiplies: bytes, as in C++; or own, the live size in Java",
       "bytes"},
      {"tuned_for", "throughput, latency, or auto: latency if requests have a schedule", "auto"},
      {"huge_pages", "on or off: advise huge pages for the heap, as tare's collectors do", "on"},
      {"jvm_options", "more options for the JVM, with spaces between them; or none", "none"}};
}

CollectorPromises promises_of(const Toolchain& toolchain) {
  return {.precise = true,
          .concurrent = traits_of(toolchain).is_concurrent,
          .moving = true,
          .heap_limit = true};
}

Tuning::Tuning(const Toolchain& toolchain, const Settings& settings, Behaviour behaviour)
    : toolchain_(toolchain),
      behaviour_(behaviour),
      sizes_heap_by_own_objects_(settings.choice("heap_basis", {"bytes", "own"}) == 1),
      for_latency_(std::array{false, true, behaviour.has_deadlines}.at(
          settings.choice("tuned_for", {"throughput", "latency", "auto"}))),
      huge_pages_(settings.choice("huge_pages", {"off", "on"}) == 1) {
  if (const std::string& text = settings.text("jvm_options"); text != "none") {
    extra_options_ = split_words(text);
  }
}

ObjectSizes Tuning::object_sizes(std::uint64_t heap_bytes) const {
  const bool compresses =
      traits_of(toolchain_).compresses_references && heap_bytes <= kLargestCompressedHeapBytes;
  return {.header_bytes = major_version(toolchain_) >= kFirstJdkWithCompactHeaders ? 8U : 12U,
          .reference_bytes = compresses ? 4U : 8U};
}

Strings Tuning::options(std::uint64_t heap_bytes, std::uint64_t live_bytes,
                        const std::string& log_path) const {
  Strings options{toolchain_.collector.flag, "-Djava.class.path=" + toolchain_.classes,
                  fmt::format("-Xms{}", heap_bytes), fmt::format("-Xmx{}", heap_bytes),
                  fmt::format("-Xlog:{},safepoint:file={}:timenanos,level,tags:filecount=0",
                              traits_of(toolchain_).pause_tags, log_path)};
  if (huge_pages_) options.emplace_back("-XX:+UseTransparentHugePages");
  if (heap_bytes > kLargestCompressedHeapBytes) options.emplace_back("-XX:-UseCompressedOops");
  // A third of the heap is the default.
  const std::uint64_t spare_bytes = heap_bytes - std::min(heap_bytes, live_bytes);
  const std::uint64_t young_bytes = std::clamp(spare_bytes / 5 * 2, 2 * kMiB, heap_bytes / 3);
  const int jdk = major_version(toolchain_);
  for (const Option& option : kOptions) {
    const std::array holds{true, for_latency_, behaviour_.survivors_last,
                           !behaviour_.survivors_last};
    if ((option.collector.empty() || option.collector == toolchain_.collector.name) &&
        holds.at(static_cast<std::size_t>(option.when)) && jdk >= option.first_jdk &&
        jdk <= option.last_jdk) {
      options.push_back(
          fmt::format(fmt::runtime(option.text), fmt::arg("young_bytes", young_bytes)));
    }
  }
  options.insert(options.end(), extra_options_.begin(), extra_options_.end());
  return options;
}

std::string Tuning::try_out() const {
  if (const std::string refusal = refusal_of(toolchain_, extra_options_); !refusal.empty()) {
    if (!extra_options_.empty() && refusal_of(toolchain_, {}).empty()) {
      throw UsageError("parameter 'jvm_options' is refused. " + refusal);
    }
    return fmt::format("put a JDK that has {} on PATH. {}", toolchain_.collector.name, refusal);
  }
  if (huge_pages_ && traits_of(toolchain_).heap_is_shared_memory &&
      !shared_memory_gets_huge_pages()) {
    fmt::print(stderr,
               "notice: {} gets no huge pages here; for its best, write advise to "
               "/sys/kernel/mm/transparent_hugepage/shmem_enabled\n",
               toolchain_.collector.name);
  }
  return {};
}

}  // namespace tare::java
