#include <fmt/core.h>

#include "harness/java/port.h"
#include "workloads/json/json.h"
#include "workloads/json/reader.h"

namespace tare::java {
namespace {

// The size of the object that a token becomes, in the forms of JsonValues.java.
std::uint64_t token_bytes(const json::Token& token, const ObjectSizes& sizes) {
  switch (token.kind) {
    case json::Kind::kArray:
    case json::Kind::kObject:
      return 0;
    case json::Kind::kClose:
      return sizes.array_of_references(token.children());  // A Literal is as large as an empty one.
    case json::Kind::kInteger:
      return sizes.object(0, sizeof(token.integer));
    case json::Kind::kNumber:
    case json::Kind::kString:
    case json::Kind::kKey:
      return sizes.array_of_bytes(1 + token.text.size());
    default:
      return sizes.object(1);
  }
}

class JsonPort final : public Port {
 public:
  explicit JsonPort(const WorkloadConfig& config)
      : twin_(config),
        amounts_(twin_.amounts()),
        workers_(config.settings.count("workers", 1, 256)) {}

  const char* java_class() const override { return "tare.Json"; }
  Amounts amounts() const override {
    return {
        {"retained", amounts_.retained}, {"fills", amounts_.fills}, {"passes", amounts_.passes}};
  }
  Behaviour behaviour() const override { return {.survivors_last = true}; }
  MemoryNeeds twins_needs() const override { return twin_.memory_needs(); }
  std::uint64_t live_bytes(const ObjectSizes& sizes) const override {
    // While the stack of pending values doubles, the old one is live too.
    return (amounts_.retained + workers_) * (tree_bytes(sizes) + sizes.reference_bytes) +
           workers_ * sizes.array_of_references(amounts_.pending_slots * 3 / 2);
  }
  std::uint64_t timed_bytes(const ObjectSizes& sizes, std::uint64_t /*count*/) const override {
    std::uint64_t pass_bytes = tree_bytes(sizes);
    for (std::uint64_t slots = json::kFirstPendingSlots; slots <= amounts_.pending_slots;
         slots *= 2) {
      pass_bytes += sizes.array_of_references(slots);
    }
    return amounts_.passes * pass_bytes;
  }
  Work work(std::uint64_t /*count*/) const override {
    const json::Summary& summary = twin_.document().summary;
    return {amounts_.passes,
            amounts_.passes * (summary.objects + summary.arrays + 2 * kEventsPerScope)};
  }
  // The input, and room for the first text that Java writes.
  std::span<char> buffer(std::size_t index) override {
    const std::string& text = twin_.document().text;
    return buffers_.at(index) = index == 0 ? text : std::string(text.size(), ' ');
  }
  // Each worker returns the length of that text.
  void finish(std::uint64_t /*count*/, std::span<const std::uint64_t> verified,
              Trial& trial) override {
    const json::Summary written = json::summarise(buffers_[1].substr(0, verified.front()));
    for (const auto& [name, check] : json::kChecks) {
      if (written.*check != twin_.document().summary.*check) {
        throw CheckFailure(fmt::format("json: the text written back differs in its {}", name));
      }
      trial.add_check(name, written.*check);
    }
    trial.add_check("allocations", amounts_.passes * amounts_.allocations_per_pass);
  }

 private:
  std::uint64_t tree_bytes(const ObjectSizes& sizes) const {
    json::Reader reader;
    reader.start(twin_.document().text);
    std::uint64_t bytes = 0;
    for (const auto* token = &reader.next(); token->kind != json::Kind::kEnd;
         token = &reader.next()) {
      bytes += token_bytes(*token, sizes);
    }
    return bytes;
  }

  JsonWorkload twin_;
  JsonWorkload::Amounts amounts_;
  std::uint64_t workers_;
  std::array<std::string, 2> buffers_;
};

}  // namespace

std::unique_ptr<Port> make_json_port(const WorkloadConfig& config) {
  return std::make_unique<JsonPort>(config);
}

}  // namespace tare::java
