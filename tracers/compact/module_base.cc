#include "tracers/compact/module_base.h"

#include "tracers/compact/dump.h"
#include "tracers/compact/encoding.h"
#include "tracers/compact/recorder.h"

namespace tare::compact {

ModuleBase::ModuleBase(const Options& options, const Policy& policy)
    : recorder_(std::make_unique<Recorder>(options, policy)) {
  tables_ = &recorder_->tables();
  page_zero_ = reinterpret_cast<std::uintptr_t>(recorder_->storage().pages()) - kPageBytes;
  rseq_area_ = recorder_->area();
  uses_rseq_ = recorder_->uses_rseq();
  set_level(options.level);
  set_enabled(options.enabled);
}

// A static module stays switched off for the destructors that run after its own.
ModuleBase::~ModuleBase() { switches_ = 0; }

Client ModuleBase::client(std::string_view name) {
  const std::uint16_t id = recorder_->number_client(name);
  // One byte more than an event stores, to tell that the name was cut.
  return id == kRefusedId ? Client(name.substr(0, kMaxClientNameBytes + 1)) : Client(id);
}

void ModuleBase::set_enabled(bool on) noexcept {
  if (on) {
    switches_ |= kOn;
  } else {
    switches_ &= ~kOn;
  }
}

Level ModuleBase::level() const noexcept {
  return static_cast<Level>(kLevels - (switches_ & kLevels));
}

void ModuleBase::set_level(Level level) noexcept {
  const std::uint8_t bits = least_switches(std::min(level, Level::kNone)) & kLevels;
  std::uint8_t old = switches_;
  while (!switches_.compare_exchange_weak(old, (old & ~kLevels) | bits)) {
  }
}

void ModuleBase::freeze() noexcept {
  switches_ &= ~kThawed;
  __atomic_fetch_or(&recorder_->storage().header().flags, kFrozenFlag, __ATOMIC_RELAXED);
  recorder_->notes().refresh();
}

void ModuleBase::thaw() noexcept {
  __atomic_fetch_and(&recorder_->storage().header().flags, ~kFrozenFlag, __ATOMIC_RELAXED);
  switches_ |= kThawed;
}

bool ModuleBase::dump(int fd) const noexcept { return recorder_->dump({}, fd); }

bool ModuleBase::dump(const char* path) const noexcept {
  recorder_->notes().refresh();
  return write_dump(recorder_->storage().block(), {}, path, recorder_->storage().kept_files());
}

bool ModuleBase::trigger(std::string_view reason) noexcept {
  Triggers* const triggers = switches_ != 0 ? recorder_->triggers() : nullptr;
  return triggers != nullptr && triggers->raise(read_moment().ticks, reason);
}

TriggerCounts ModuleBase::trigger_counts() const noexcept {
  const TriggerCounts& counts = recorder_->storage().block().triggers;
  return {load_relaxed(counts.raised), load_relaxed(counts.kept), load_relaxed(counts.left_out),
          load_relaxed(counts.error)};
}

void ModuleBase::skip_return() noexcept {
  if (switches_ != 0) recorder_->notes().skip(Role::kReturn);
}

std::uint16_t ModuleBase::add_source(const Site& site, std::span<const Type> types) noexcept {
  return recorder_->add_source(site, types);
}

void ModuleBase::append(Role role, std::uint32_t code,
                        std::span<const std::byte> payload) noexcept {
  recorder_->append(role, code, payload);
}

void ModuleBase::append(Role role, Site& site, std::span<const Type> types,
                        std::span<const std::byte> payload) noexcept {
  recorder_->append(role, recorder_->code_of(site, types), payload);
}

void ModuleBase::append_batch(Role role, std::span<const std::byte> records, std::uint32_t events,
                              std::uint64_t start_ticks) noexcept {
  recorder_->append_batch(role, {records, events}, start_ticks);
}

void ModuleBase::append_loose(Role role, Site& site, std::span<const Type> types,
                              std::span<const LooseField> fields,
                              std::span<const Client* const> clients) noexcept {
  std::array<LooseField, 2 * kMaxFields> with_names;
  auto* end = std::ranges::copy(fields, with_names.begin()).out;
  for (const Client* client : clients) {
    if (client != nullptr) *end++ = loose_blob(to_field(client->name_), kMaxClientNameBytes);
  }
  std::array<std::byte, kMaxPayloadBytes> payload;
  const std::size_t size = put_loose_fields(payload, {with_names.data(), end});
  append(role, site, types, {payload.data(), size});
}

void ModuleBase::append_again(Role role, ThreadLane& lane, Site& site, std::span<const Type> types,
                              std::span<const std::byte> payload) noexcept {
  std::array<std::byte, kMaxPayloadBytes> copy;
  copy_short(copy.data(), payload.data(), payload.size());
  store_release(lane.gate, 0);
  append(role, site, types, {copy.data(), payload.size()});
}

}  // namespace tare::compact
