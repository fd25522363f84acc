#include "harness/java/port.h"
#include "workloads/splay/splay.h"

namespace tare::java {
namespace {

class SplayPort final : public Port {
 public:
  explicit SplayPort(const WorkloadConfig& config)
      : twin_(config),
        amounts_(twin_.amounts()),
        workers_(config.settings.count("workers", 1, 256)) {}

  const char* java_class() const override { return "tare.Splay"; }
  Amounts amounts() const override {
    return {{"nodes", amounts_.nodes},
            {"spare_payloads", amounts_.spare_payloads},
            {"warm_iterations", amounts_.warm_iterations},
            {"timed_iterations", amounts_.timed_iterations}};
  }
  Behaviour behaviour() const override { return {.survivors_last = true}; }
  MemoryNeeds twins_needs() const override { return twin_.memory_needs(); }
  std::uint64_t live_bytes(const ObjectSizes& sizes) const override {
    return (amounts_.nodes + workers_) * node_bytes(sizes);
  }
  std::uint64_t timed_bytes(const ObjectSizes& sizes, std::uint64_t /*count*/) const override {
    return changes() * node_bytes(sizes);
  }
  Work work(std::uint64_t /*count*/) const override {
    return {changes(), changes() + kEventsPerScope * amounts_.timed_iterations};
  }
  void finish(std::uint64_t /*count*/, std::span<const std::uint64_t> verified,
              Trial& trial) override {
    constexpr std::uint64_t kNodeObjects = 1 + splay::kPayloadObjects;
    trial.add_check("checksum", fold_all(verified));
    trial.add_check("allocations", changes() * kNodeObjects);
    trial.add_check("retained_objects", amounts_.nodes * kNodeObjects);
  }

 private:
  // A node with its payload, each of whose leaves has ten integers and a label.
  static std::uint64_t node_bytes(const ObjectSizes& sizes) {
    return sizes.object(3, sizeof(std::uint64_t)) + (2 * splay::kLeaves - 1) * sizes.object(2) +
           splay::kLeaves * (sizes.array_of_bytes(10 * sizeof(std::int32_t)) +
                             sizes.array_of_bytes(sizeof(splay::Label)));
  }
  std::uint64_t changes() const {
    return amounts_.timed_iterations * SplayWorkload::kChangesPerIteration;
  }

  SplayWorkload twin_;
  SplayWorkload::Amounts amounts_;
  std::uint64_t workers_;
};

}  // namespace

std::unique_ptr<Port> make_splay_port(const WorkloadConfig& config) {
  return std::make_unique<SplayPort>(config);
}

}  // namespace tare::java
