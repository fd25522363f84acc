// What the reference tracer knows of a live thread, apart from its ring.
#pragma once

#include <pthread.h>

#include <array>
#include <optional>
#include <span>

#include "harness/conformance/mutants/tracers/flaws.h"
#include "harness/conformance/mutants/tracers/ring.h"

namespace tare::mutants {

class ThreadNote {
 public:
  void forget_scopes() noexcept { depth_ = 0; }

  // For each of the thread's events for a task.
  void add(const Contents& contents, std::span<const FieldValue> fields) noexcept {
    if (!last_ || !has("keeps-first-event")) last_ = contents;
    if (contents.event == events::ScopeEntry::kInfo.id && depth_++ < scopes_.size()) {
      Name& name = scopes_[depth_ - 1] = {};
      std::get_if<std::string_view>(fields.data())->copy(name.data(), name.size() - 1);
    }
    if (contents.event == events::ScopeReturn::kInfo.id && depth_ > 0 &&
        !has("keeps-closed-scopes"))
      --depth_;
  }

  void read(FunctionRef<void(const TraceThread&)> visit) const {
    if (!last_) return;
    Name name{};
    pthread_getname_np(thread_, name.data(), name.size());
    std::vector<std::string_view> scopes;
    for (const Name& scope : std::span(scopes_).first(std::min(depth_, scopes_.size()))) {
      scopes.emplace_back(scope.data());
    }
    const EventInfo* const event = events::kCatalogue[last_->event];
    const std::vector<FieldValue> fields = decode(*event, last_->payload);
    const TraceRecord last{.event = event, .fields = fields, .context_id = last_->context_id};
    visit({name.data(), scopes, &last});
  }

 private:
  using Name = std::array<char, 24>;

  const pthread_t thread_ = pthread_self();
  std::array<Name, 32> scopes_{};
  std::size_t depth_ = 0;
  std::optional<Contents> last_;
};

}  // namespace tare::mutants
