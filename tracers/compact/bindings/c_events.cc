// Writes the events of c_trace.h's macros.
//
// An event's fields are its client, its other scalars, its char pointers, and errno if the format
// has %m. The source says which field each argument is.
#include <cerrno>
#include <new>
#include <utility>

#include "tracers/compact/bindings/c_module.h"
#include "tracers/compact/bindings/short_c_string.h"
#include "tracers/compact/printf_format.h"
#include "tracers/compact/system.h"

namespace tare::compact {
namespace {

static_assert(TARE_U8_ - 1 == static_cast<int>(Type::kU8) &&
              TARE_TEXT_ - 1 == static_cast<int>(Type::kString));

// A char pointer's limit is kFixed plus the most bytes to read of it, or one of the last two.
constexpr std::int16_t kFixed = INT16_MIN;
constexpr std::int16_t kMostBytes = kMaxStringBytes + 1;
constexpr std::int16_t kPreviousArgument = kMostBytes;  // It is given to %.*s.
constexpr std::int16_t kAddressOnly = 0;  // It is given to %p, and may point anywhere.

// What a site's format and types say about how to write it. Its Site points into it.
struct SitePlan {
  SitePlan(const tare_site_& from, std::uint64_t type_list) noexcept;
  SitePlan(const SitePlan&) = delete;

  std::uint8_t scalar_bytes = 0;
  std::uint8_t text_count = 0;
  bool has_errno = false;
  bool has_client = false;
  Role role;
  std::array<std::int16_t, kMaxFields> limits{};  // For each char pointer.
  Site site;
  std::array<Type, kMaxFields> types{};
  std::array<char, 1 + kMaxFields> description{};
};
static_assert(sizeof(SitePlan) <= sizeof(tare_site_::plan) && alignof(SitePlan) <= 8);

// For each argument, how much printf could read of it as a string.
struct FormatNeeds {
  explicit FormatNeeds(std::string_view format) noexcept {
    limits.fill(kAddressOnly);
    PrintfParser(format).parse([](std::string_view) {}, [&](const Conversion& one) { add(one); });
  }

  void add(const Conversion& conversion) noexcept {
    has_errno = has_errno || conversion.letter == 'm';
    if (conversion.letter != 's' || std::cmp_greater_equal(conversion.argument, kMaxFields)) return;
    std::int16_t& limit = limits[conversion.argument];
    const auto [number, argument] = conversion.precision;
    if (argument < 0) {
      const int bytes = number < 0 ? kMostBytes : std::min<int>(number, kMostBytes);
      limit = static_cast<std::int16_t>(kFixed + std::max(bytes, limit < 0 ? limit - kFixed : 0));
    } else if (argument == conversion.argument - 1 && limit == kAddressOnly) {
      limit = kPreviousArgument;
    }
  }

  std::array<std::int16_t, kMaxFields> limits;
  bool has_errno = false;
};

SitePlan::SitePlan(const tare_site_& from, std::uint64_t type_list) noexcept
    : has_client(from.purpose == TARE_FOR_CLIENT_),
      role(from.purpose == TARE_FOR_CPU_ ? Role::kCpu : Role::kTask),
      site{.file = from.file,
           .line = from.line,
           .format = from.format,
           .level = static_cast<Level>(from.level)} {
  if (from.purpose == TARE_FOR_ENTRY_ || from.purpose == TARE_FOR_RETURN_) {
    role = from.purpose == TARE_FOR_ENTRY_ ? Role::kEntry : Role::kReturn;
    site.name = role == Role::kEntry ? kScopeEntryName : kScopeReturnName;
    description[0] = static_cast<char>(ArgumentKind::kText);
    site.arguments = {description.data(), 1};
    return;
  }
  const FormatNeeds needs(site.format);
  std::size_t count = 0;
  if (has_client) {
    types[count++] = Type::kClient;
    scalar_bytes = bytes_of(Type::kClient);
    type_list >>= 4;
  }
  description[0] = static_cast<char>(ArgumentKind::kPrintf);
  for (const bool texts : {false, true}) {
    std::size_t argument = 0;
    for (std::uint64_t rest = type_list; rest != 0; rest >>= 4, ++argument) {
      auto type = static_cast<Type>(rest % 16 - 1);
      if (is_blob(type) != texts) continue;
      if (texts) {
        limits[text_count++] = needs.limits[argument];
        if (needs.limits[argument] == kAddressOnly) type = Type::kPointer;
      } else {
        scalar_bytes += bytes_of(type);
      }
      description[1 + argument] = static_cast<char>(count);
      types[count++] = type;
    }
    site.arguments = {description.data(), 1 + argument};
  }
  has_errno = needs.has_errno && count < kMaxFields;
  if (has_errno) types[count++] = Type::kI32;
  site.types = std::span(types).first(count);
}

SitePlan& plan_of(tare_site_* site) noexcept {
  return *std::launder(reinterpret_cast<SitePlan*>(site->plan));
}

[[gnu::always_inline]] inline std::size_t limit_of(const SitePlan& plan, const tare_values_& values,
                                                   std::size_t index) noexcept {
  // A negative precision is none, and is large when it is unsigned. So a fixed limit, which has
  // the sign bit, hides the previous argument without a branch.
  const std::int32_t limit = plan.limits[index];
  return std::min<std::uint32_t>(values.texts[index].previous | (limit & kFixed), limit & ~kFixed);
}

// Writes any event, by way of a copy on the stack.
[[gnu::noinline]] void write_any(tare_module* handle, tare_site_* site, tare_values_* given,
                                 std::uint64_t /*types*/) noexcept {
  CModule& module = module_of(handle);
  SitePlan& plan = plan_of(site);
  const tare_values_& values = *given;
  std::array<LooseField, kMaxFields + 2> fields;
  auto* field = fields.begin();
  *field++ = {.data = values.words, .size = plan.scalar_bytes};
  for (std::size_t index = 0; index < plan.text_count; ++index) {
    *field++ =
        plan.limits[index] != kAddressOnly
            ? loose_blob(c_string_field(values.texts[index].start, limit_of(plan, values, index)))
            : LooseField{.data = &values.texts[index].start, .size = sizeof(void*)};
  }
  if (plan.has_errno) *field++ = {.bits = static_cast<std::uint32_t>(errno), .size = sizeof(int)};
  if (plan.has_client && values.client != nullptr && values.client->id == kUnnumberedClient) {
    *field++ = loose_blob(to_field(values.client->name_), kMaxClientNameBytes);
  }
  std::array<std::uint64_t, round_up(kMaxPayloadBytes, 8) / 8> words;
  const auto bytes = std::as_writable_bytes(std::span(words)).first<kMaxPayloadBytes>();
  const std::size_t size = put_loose_fields(bytes, {fields.data(), field});
  if (size > kShortStringBytes || plan.role == Role::kCpu) {
    module.append(plan.role, plan.site, {}, bytes.first(size));
  } else {
    module.emit(plan.site, Packed{words.data(), size});
  }
}

template <Role kRole>
[[gnu::always_inline]] inline void emit_in(CModule& module, Site& site,
                                           const auto&... fields) noexcept {
  if constexpr (kRole == Role::kCpu) {
    module.on_cpu().emit(site, fields...);
  } else {
    module.emit(site, fields...);
  }
}

constexpr std::size_t kAnyBytes = ~std::size_t{0};

// Writes an event that has a string for each index, straight to its page. It is quicker still if
// kScalarBytes gives the size of the other fields.
template <Role kRole, std::size_t kScalarBytes, std::size_t... kIndices>
void write_direct(tare_module* module, tare_site_* site, tare_values_* values,
                  std::uint64_t /*types*/) noexcept {
  SitePlan& plan = plan_of(site);
  [[maybe_unused]] const std::array<CStringField, sizeof...(kIndices)> texts{
      short_c_string(values->texts[kIndices].start, limit_of(plan, *values, kIndices))...};
  if (((texts[kIndices].size > kShortStringBytes) || ...)) [[unlikely]] {
    return write_any(module, site, values, 0);
  }
  if constexpr (kScalarBytes == 0) {
    emit_in<kRole>(module_of(module), plan.site, texts[kIndices]...);
  } else {
    const std::size_t bytes = kScalarBytes == kAnyBytes ? plan.scalar_bytes : kScalarBytes;
    emit_in<kRole>(module_of(module), plan.site, Packed{values->words, bytes}, texts[kIndices]...);
  }
}

void write_entry(tare_module* module, tare_site_* site, tare_values_* /*values*/,
                 std::uint64_t /*types*/) noexcept {
  module_of(module).enter(plan_of(site).site);
}

void write_return(tare_module* handle, tare_site_* site, tare_values_* /*values*/,
                  std::uint64_t /*types*/) noexcept {
  CModule& module = module_of(handle);
  module.frozen() ? module.skip_return() : module.leave(plan_of(site).site);
}

constexpr std::size_t kMostSizedBytes = 24;

// By the number of strings.
template <Role kRole>
constexpr std::array<tare_writer_*, 4> kWriters{
    write_direct<kRole, kAnyBytes>, write_direct<kRole, kAnyBytes, 0>,
    write_direct<kRole, kAnyBytes, 0, 1>, write_direct<kRole, kAnyBytes, 0, 1, 2>};

// For the usual events of a task, by the size of their scalars in units of kUnit bytes.
template <std::size_t kUnit, std::size_t... kIndices>
constexpr auto kSizedWriters = []<std::size_t... kSizes>(std::index_sequence<kSizes...>) {
  return std::array<tare_writer_*, sizeof...(kSizes)>{
      write_direct<Role::kTask, kUnit * kSizes, kIndices...>...};
}(std::make_index_sequence<kMostSizedBytes / kUnit + 1>());

void write_for_client(tare_module* module, tare_site_* site, tare_values_* values,
                      std::uint64_t types) noexcept {
  const bool has_number = static_cast<std::uint16_t>(values->words[0]) != kUnnumberedClient;
  (has_number ? kWriters<Role::kTask>[plan_of(site).text_count] : write_any)(module, site, values,
                                                                             types);
}

tare_writer_* writer_for(const SitePlan& plan) noexcept {
  if (plan.role == Role::kEntry) return write_entry;
  if (plan.role == Role::kReturn) return write_return;
  if (plan.has_errno || plan.text_count >= kWriters<Role::kTask>.size() ||
      std::count(plan.limits.begin(), plan.limits.begin() + plan.text_count, kAddressOnly) != 0) {
    return write_any;
  }
  if (plan.role == Role::kCpu) {
    // A site that lists no types gets those of its arguments, so it must not be given a Packed.
    return plan.site.types.empty() ? write_direct<Role::kCpu, 0>
                                   : kWriters<Role::kCpu>[plan.text_count];
  }
  if (plan.has_client) return write_for_client;
  if (const std::size_t bytes = plan.scalar_bytes; bytes <= kMostSizedBytes) {
    if (plan.text_count == 0) return kSizedWriters<1>[bytes];
    if (plan.text_count == 1 && bytes % 4 == 0) return kSizedWriters<4, 0>[bytes / 4];
  }
  return kWriters<Role::kTask>[plan.text_count];
}

}  // namespace
}  // namespace tare::compact

// The first thread to come fills in the site's plan, and publishes it by storing `write`. Until
// then, other threads and signal handlers use a copy of the site, so that none of them waits.
void tare_write_first_(tare_module* module, tare_site_* site, tare_values_* values,
                       uint64_t types) {
  const tare::compact::KeepErrno keep;
  tare_site_ copy{};
  tare_site_* const planned =
      __atomic_exchange_n(&site->claimed, 1, __ATOMIC_RELAXED) == 0 ? site : &copy;
  tare_writer_* const write =
      tare::compact::writer_for(*new (planned->plan) tare::compact::SitePlan(*site, types));
  tare::compact::store_release(planned->write, write);
  write(module, planned, values, types);
}
