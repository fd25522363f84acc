#include "harness/java/port.h"
#include "workloads/trees/trees.h"

namespace tare::java {
namespace {

// Its count is of the short-lived trees.
class TreesPort final : public Port {
 public:
  explicit TreesPort(const WorkloadConfig& config)
      : twin_(config),
        amounts_(twin_.amounts()),
        workers_(config.settings.count("workers", 1, 256)) {}

  const char* java_class() const override { return "tare.Trees"; }
  Amounts amounts() const override {
    return {{"depth", amounts_.depth},
            {"retained", amounts_.retained},
            {"warm_batches", amounts_.warm_batches},
            {"timed_batches", amounts_.timed_batches}};
  }
  Behaviour behaviour() const override { return {}; }
  MemoryNeeds twins_needs() const override { return twin_.memory_needs(); }
  std::uint64_t live_bytes(const ObjectSizes& sizes) const override {
    return (amounts_.retained + workers_) *
           (tree_nodes() * sizes.object(2) + sizes.reference_bytes);
  }
  std::uint64_t timed_bytes(const ObjectSizes& sizes, std::uint64_t count) const override {
    return timed_nodes(count) * sizes.object(2);
  }
  Work work(std::uint64_t count) const override {
    return {count, count + kEventsPerScope * amounts_.timed_batches};
  }
  void finish(std::uint64_t count, std::span<const std::uint64_t> verified, Trial& trial) override {
    trial.add_check("checksum", fold_all(verified));
    trial.add_check("allocations", timed_nodes(count));
    trial.add_check("retained_objects", amounts_.retained * tree_nodes());
  }

 private:
  std::uint64_t tree_nodes() const {
    return trees::nodes_at(static_cast<unsigned>(amounts_.depth));
  }
  // Every tree is one node short of a power of two, and a batch's powers add up to a full tree's.
  std::uint64_t timed_nodes(std::uint64_t trees) const {
    return amounts_.timed_batches * (tree_nodes() + 1) - trees;
  }

  TreesWorkload twin_;
  TreesWorkload::Amounts amounts_;
  std::uint64_t workers_;
};

}  // namespace

std::unique_ptr<Port> make_trees_port(const WorkloadConfig& config) {
  return std::make_unique<TreesPort>(config);
}

}  // namespace tare::java
