// The tracer for C11 and C++17, with printf's formats. docs/events.md is the manual.
//
//   tare_options options = tare_default_options();
//   tare_module* storage = tare_module_create(&options, NULL);
//   TARE_PRINTF(storage, "read %zu bytes of %s", size, path);
//
// Every function and macro takes a null module as one that is switched off.
#pragma once

// NOLINTBEGIN(modernize-*, readability-identifier-naming, bugprone-macro-parentheses)
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#include <type_traits>
extern "C" {
#endif

typedef enum tare_level {
  TARE_LEVEL_TRACE,
  TARE_LEVEL_DEBUG,
  TARE_LEVEL_INFO,
  TARE_LEVEL_WARNING,
  TARE_LEVEL_ERROR,
  TARE_LEVEL_CRITICAL,
  TARE_LEVEL_NONE  // Such an event is recorded whatever the threshold is.
} tare_level;

// As tare::compact::TriggerOptions.
typedef struct tare_trigger_options {
  const char* path;  // Without one, triggers do nothing.
  int64_t before_ns;
  int64_t after_ns;
  int64_t interval_ns;
  int signal;
} tare_trigger_options;

// As tare::compact::Options. Start from tare_default_options().
typedef struct tare_options {
  const char* name;
  uint64_t budget_bytes;
  const char* flight_file;  // Null for memory alone.
  uint64_t dictionary_bytes;
  bool enabled;
  uint32_t kept_files;
  tare_level level;
  bool recode;
  tare_trigger_options triggers;
} tare_options;

typedef struct tare_error {
  char message[512];  // The cause, and what to do about it.
} tare_error;

// Only tare_module_create() makes one.
typedef struct tare_module {
  const uint8_t* on_;  // The module's switches.
} tare_module;

// A value that may be copied, and needs no freeing. It is valid only with the module that gave it.
typedef struct tare_client {
  uint16_t id;
  char name_[255];  // Set only if the module had no room to number it.
} tare_client;

tare_options tare_default_options(void);
// Returns null on failure, and then fills in `error` unless that is null.
tare_module* tare_module_create(const tare_options* options, tare_error* error);
// No thread may be tracing to the module.
void tare_module_destroy(tare_module* module);

tare_client tare_module_client(tare_module* module, const char* name);
// This thread's later events, in every module, are those of `task`.
void tare_set_task(uint32_t task);

// A signal handler may call the functions and macros from here on.

void tare_set_enabled(tare_module* module, bool on);
void tare_set_level(tare_module* module, tare_level level);
tare_level tare_get_level(const tare_module* module);
void tare_freeze(tare_module* module);
void tare_thaw(tare_module* module);
bool tare_frozen(const tare_module* module);
// Each returns 0, or on failure a value of errno.
int tare_dump(const tare_module* module, const char* path);
int tare_dump_fd(const tare_module* module, int fd);
// Has another thread save the events around now. Returns false if they are left out.
bool tare_trigger(tare_module* module, const char* reason);

#define TARE_INLINE_ static inline __attribute__((always_inline, unused))

// As ModuleBase::least_switches().
#define TARE_LEAST_SWITCHES_(level) (31 - (int)(level))

// Whether an event of that level would be recorded.
TARE_INLINE_ bool tare_enabled(const tare_module* module, tare_level level) {
  return module && __atomic_load_n(module->on_, __ATOMIC_RELAXED) >= TARE_LEAST_SWITCHES_(level);
}

// Each records an event, given a literal format and up to 16 arguments. These are evaluated only if
// the event is recorded. A level must be a constant.
#define TARE_PRINTF(module, ...) TARE_PRINTF_AT(module, TARE_LEVEL_NONE, __VA_ARGS__)
#define TARE_PRINTF_AT(module, level, ...) \
  TARE_EVENT_(module, level, TARE_FOR_TASK_, NULL, __VA_ARGS__)
// The event belongs to the CPU, whatever task is on it.
#define TARE_PRINTF_ON_CPU(module, level, ...) \
  TARE_EVENT_(module, level, TARE_FOR_CPU_, NULL, __VA_ARGS__)
// The event belongs to a client, given as a pointer. It counts as one of the arguments.
#define TARE_PRINTF_FOR(module, level, client, ...) \
  TARE_EVENT_(module, level, TARE_FOR_CLIENT_, client, __VA_ARGS__)

// Records an entry now, and a return when the enclosing block is left, other than by longjmp. The
// name is a literal or __func__.
#define TARE_C_SCOPE(module, name) TARE_C_SCOPE_COUNTED_(module, name, __COUNTER__)

// The rest is for the macros alone.
//
// A site packs its scalars end to end, at offsets that the compiler works out, and lists its char
// pointers apart: only the format says how much of each may be read, if any. At the site's first
// hit, the library reads the format, and gives the site a function that suits it.

enum { TARE_FOR_TASK_, TARE_FOR_CPU_, TARE_FOR_ENTRY_, TARE_FOR_RETURN_, TARE_FOR_CLIENT_ };

// Each is one more than its tare::compact::Type, so that 0 can end a list.
enum {
  TARE_U8_ = 1,
  TARE_U16_,
  TARE_U32_,
  TARE_U64_,
  TARE_I8_,
  TARE_I16_,
  TARE_I32_,
  TARE_I64_,
  TARE_F32_,
  TARE_F64_,
  TARE_BOOL_,
  TARE_CHAR_,
  TARE_POINTER_,
  TARE_CLIENT_,
  TARE_TEXT_
};

// Only the elements in use are set.
typedef struct tare_values_ {
  uint64_t words[16];
  struct {
    const char* start;
    int previous;  // The argument before it, which may be its precision.
  } texts[16];
  const tare_client* client;
} tare_values_;

typedef struct tare_site_ tare_site_;
// `types` has 4 bits for each argument, the first lowest.
typedef void tare_writer_(tare_module* module, tare_site_* site, tare_values_* values,
                          uint64_t types);
tare_writer_ tare_write_first_;

struct tare_site_ {
  tare_writer_* write;
  const char* file;
  const char* format;
  uint32_t line;
  uint8_t level;
  uint8_t purpose;
  uint8_t claimed;    // Whether a thread has begun to fill in the plan.
  uint64_t plan[25];  // The library's.
};

#define TARE_SITE_(level, purpose, format) \
  {tare_write_first_, __FILE__, format, __LINE__, level, purpose, 0, {0}}

// The optimiser leaves nothing of this but the stores to a tare_values_.
typedef struct tare_packer_ {
  uint64_t types;
  uint64_t word;  // The last word so far.
  unsigned count;
  unsigned bytes;
  unsigned texts;
  int previous;
} tare_packer_;

// The value is in `real` if it is a float, and otherwise in `bits`.
TARE_INLINE_ void tare_add_(tare_packer_* packer, tare_values_* values, unsigned type,
                            uint64_t bits, double real) {
  const unsigned size =
      (unsigned)(0x0281184842184210ULL >> 4 * type) & 15;  // A digit for each type.
  const unsigned shift = packer->bytes % 8 * 8;
  packer->types |= (uint64_t)type << 4 * packer->count++;
  if (type == TARE_TEXT_) {
    values->texts[packer->texts].start = (const char*)(uintptr_t)bits;
    values->texts[packer->texts++].previous = packer->previous;
    return;
  }
  packer->previous = (int)bits;
  if (type == TARE_F32_) {
    const float narrow = (float)real;
    uint32_t narrow_bits;
    __builtin_memcpy(&narrow_bits, &narrow, sizeof narrow);
    bits = narrow_bits;
  } else if (type == TARE_F64_) {
    __builtin_memcpy(&bits, &real, sizeof real);
  }
  bits &= ~0ULL >> (64 - 8 * size);
  packer->word |= bits << shift;
  if (shift + 8 * size >= 64) {
    values->words[packer->bytes / 8] = packer->word;
    packer->word = bits >> 1 >> (63 - shift);
  }
  packer->bytes += size;
}

TARE_INLINE_ void tare_add_client_(tare_packer_* packer, tare_values_* values,
                                   const tare_client* client) {
  values->client = client;
  tare_add_(packer, values, TARE_CLIENT_, client ? client->id : 0U, 0);
}

TARE_INLINE_ void tare_finish_(tare_module* module, tare_site_* site, const tare_packer_* packer,
                               tare_values_* values) {
  if (packer->bytes % 8 != 0) values->words[packer->bytes / 8] = packer->word;
  __atomic_load_n(&site->write, __ATOMIC_ACQUIRE)(module, site, values, packer->types);
}

// The compiler checks a call of this, but never makes it.
static inline __attribute__((format(printf, 1, 2), unused)) int tare_check_format_(
    const char* format, ...) {
  (void)format;
  return 0;
}

typedef struct tare_scope_ {
  tare_module* module;  // Null if the entry was not recorded.
  tare_site_* exit;
} tare_scope_;

TARE_INLINE_ tare_scope_ tare_enter_(tare_module* module, tare_site_* sites) {
  tare_scope_ scope = {NULL, sites + 1};
  if (tare_enabled(module, TARE_LEVEL_NONE)) {
    scope.module = module;
    __atomic_load_n(&sites->write, __ATOMIC_ACQUIRE)(module, sites, NULL, 0);
  }
  return scope;
}

TARE_INLINE_ void tare_leave_(const tare_scope_* scope) {
  if (scope->module)
    __atomic_load_n(&scope->exit->write, __ATOMIC_ACQUIRE)(scope->module, scope->exit, NULL, 0);
}

#ifdef __cplusplus
}  // extern "C"

template <class T>
TARE_INLINE_ void tare_add_typed_(tare_packer_* packer, tare_values_* values, T value) {
  static_assert(std::is_scalar_v<T>, "printf takes numbers and pointers");
  using Pointee = std::remove_const_t<std::remove_pointer_t<T>>;
  if constexpr (std::is_floating_point_v<T>) {
    tare_add_(packer, values, sizeof value == 4 ? TARE_F32_ : TARE_F64_, 0,
              static_cast<double>(value));
  } else if constexpr (std::is_enum_v<T>) {
    tare_add_typed_(packer, values, static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::is_integral_v<T>) {
    const unsigned first = std::is_signed_v<T> ? TARE_I8_ : TARE_U8_;
    tare_add_(packer, values, first + __builtin_ctz(sizeof value), static_cast<uint64_t>(value), 0);
  } else {
    constexpr bool kIsText = std::is_same_v<Pointee, char> ||
                             std::is_same_v<Pointee, signed char> ||
                             std::is_same_v<Pointee, unsigned char>;
    tare_add_(packer, values, kIsText ? TARE_TEXT_ : TARE_POINTER_,
              reinterpret_cast<uintptr_t>(value), 0);
  }
}

#define TARE_ADD_(argument) tare_add_typed_(&tare_packed_, &tare_stored_, (argument));
#define TARE_REQUIRE_ static_assert

#else

// The default is for other pointers, whose class is 5, and for GCC's types of bit-fields.
// clang-format off
#define TARE_TYPE_(value)                                                                     \
  _Generic(value,                                                                             \
      bool: TARE_U8_, char: (char)-1 < 1 ? TARE_I8_ : TARE_U8_,                               \
      unsigned char: TARE_U8_, unsigned short: TARE_U16_, unsigned: TARE_U32_,                \
      unsigned long: TARE_U64_, unsigned long long: TARE_U64_,                                \
      signed char: TARE_I8_, short: TARE_I16_, int: TARE_I32_,                                \
      float: TARE_F32_, double: TARE_F64_, long double: TARE_F64_,                            \
      char*: TARE_TEXT_, signed char*: TARE_TEXT_, unsigned char*: TARE_TEXT_,                \
      const char*: TARE_TEXT_, const signed char*: TARE_TEXT_,                                \
      const unsigned char*: TARE_TEXT_,                                                       \
      default: __builtin_classify_type(value) == 5 ? TARE_POINTER_                            \
               : sizeof(__typeof__(value)) > 4 ? TARE_I64_ : TARE_I32_)
#define TARE_IF_REAL_(value, then, otherwise) \
  _Generic(value, float: then, double: then, long double: then, default: otherwise)
// clang-format on

// The comma makes a bit-field a plain value.
#define TARE_ADD_(argument)                                          \
  {                                                                  \
    __extension__ __auto_type tare_value_ = ((void)0, (argument));   \
    tare_add_(&tare_packed_, &tare_stored_, TARE_TYPE_(tare_value_), \
              (uintptr_t)TARE_IF_REAL_(tare_value_, 0, tare_value_), \
              (double)TARE_IF_REAL_(tare_value_, tare_value_, 0));   \
  }
#define TARE_REQUIRE_ _Static_assert

#endif

// The format is the first of the variable arguments, as C11 and C++17 need at least one.
#define TARE_FORMAT_(format, ...) "" format
#define TARE_COUNT_(...) \
  TARE_PICK_(__VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)
#define TARE_PICK_(format, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, count, ...) count
#define TARE_EACH_(count, ...) TARE_EACH_OF_(count, __VA_ARGS__)
#define TARE_EACH_OF_(count, ...) TARE_EACH_##count##_(__VA_ARGS__, ~)
#define TARE_EACH_0_(...)
#define TARE_EACH_1_(format, a, ...) TARE_ADD_(a) TARE_EACH_0_(format, __VA_ARGS__)
#define TARE_EACH_2_(format, a, ...) TARE_ADD_(a) TARE_EACH_1_(format, __VA_ARGS__)
#define TARE_EACH_3_(format, a, ...) TARE_ADD_(a) TARE_EACH_2_(format, __VA_ARGS__)
#define TARE_EACH_4_(format, a, ...) TARE_ADD_(a) TARE_EACH_3_(format, __VA_ARGS__)
#define TARE_EACH_5_(format, a, ...) TARE_ADD_(a) TARE_EACH_4_(format, __VA_ARGS__)
#define TARE_EACH_6_(format, a, ...) TARE_ADD_(a) TARE_EACH_5_(format, __VA_ARGS__)
#define TARE_EACH_7_(format, a, ...) TARE_ADD_(a) TARE_EACH_6_(format, __VA_ARGS__)
#define TARE_EACH_8_(format, a, ...) TARE_ADD_(a) TARE_EACH_7_(format, __VA_ARGS__)
#define TARE_EACH_9_(format, a, ...) TARE_ADD_(a) TARE_EACH_8_(format, __VA_ARGS__)
#define TARE_EACH_10_(format, a, ...) TARE_ADD_(a) TARE_EACH_9_(format, __VA_ARGS__)
#define TARE_EACH_11_(format, a, ...) TARE_ADD_(a) TARE_EACH_10_(format, __VA_ARGS__)
#define TARE_EACH_12_(format, a, ...) TARE_ADD_(a) TARE_EACH_11_(format, __VA_ARGS__)
#define TARE_EACH_13_(format, a, ...) TARE_ADD_(a) TARE_EACH_12_(format, __VA_ARGS__)
#define TARE_EACH_14_(format, a, ...) TARE_ADD_(a) TARE_EACH_13_(format, __VA_ARGS__)
#define TARE_EACH_15_(format, a, ...) TARE_ADD_(a) TARE_EACH_14_(format, __VA_ARGS__)
#define TARE_EACH_16_(format, a, ...) TARE_ADD_(a) TARE_EACH_15_(format, __VA_ARGS__)

// __extension__ allows %m under -pedantic, and the space allows an empty format.
#define TARE_EVENT_(module, level, purpose, client, ...)                                       \
  do {                                                                                         \
    static tare_site_ tare_here_ = TARE_SITE_(level, purpose, TARE_FORMAT_(__VA_ARGS__, ~));   \
    tare_module* const tare_target_ = (module);                                                \
    TARE_REQUIRE_(TARE_COUNT_(__VA_ARGS__) + (purpose == TARE_FOR_CLIENT_) <= 16,              \
                  "an event has at most 16 arguments");                                        \
    (void)(__extension__(0 && tare_check_format_(" " __VA_ARGS__)));                           \
    if (tare_enabled(tare_target_, level)) {                                                   \
      tare_packer_ tare_packed_ = {0, 0, 0, 0, 0, 0};                                          \
      tare_values_ tare_stored_;                                                               \
      if (purpose == TARE_FOR_CLIENT_) tare_add_client_(&tare_packed_, &tare_stored_, client); \
      TARE_EACH_(TARE_COUNT_(__VA_ARGS__), __VA_ARGS__)                                        \
      tare_finish_(tare_target_, &tare_here_, &tare_packed_, &tare_stored_);                   \
    }                                                                                          \
  } while (0)

#define TARE_C_SCOPE_COUNTED_(module, name, counter) TARE_C_SCOPE_NUMBERED_(module, name, counter)
#define TARE_C_SCOPE_NUMBERED_(module, name, number)                                   \
  static tare_site_ tare_sites_##number[2] = {                                         \
      TARE_SITE_(TARE_LEVEL_NONE, TARE_FOR_ENTRY_, name),                              \
      TARE_SITE_(TARE_LEVEL_NONE, TARE_FOR_RETURN_, name)};                            \
  const tare_scope_ tare_open_##number __attribute__((cleanup(tare_leave_), unused)) = \
      tare_enter_(module, tare_sites_##number)
// NOLINTEND(modernize-*, readability-identifier-naming, bugprone-macro-parentheses)
