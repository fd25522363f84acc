#include <fmt/chrono.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <bit>
#include <cmath>
#include <optional>

#include "tracers/compact/reader/message.h"
#include "tracers/compact/reader/specification.h"
#include "tracers/compact/testing/support.h"

namespace {

struct Point {
  int x;
  double y;
};

struct Route {
  Point from;
  std::chrono::milliseconds time;
  tare::compact::Client owner;
};

struct Nothing {};
enum class Light { kRed, kGreen };

}  // namespace

template <>
struct tare::compact::Traced<Point> {
  static constexpr std::string_view kFormat = "({}, {:.1f})";
  static auto parts(const Point& point) { return std::tie(point.x, point.y); }
};

template <>
struct tare::compact::Traced<Route> {
  static constexpr std::string_view kFormat = "{1} from {0} for {2}\t{3}";
  static auto parts(const Route& route) {
    return std::tuple(route.from, route.time, route.owner, std::string(20, 'z'));
  }
};

template <>
struct tare::compact::Traced<Nothing> {
  static constexpr std::string_view kFormat = "{{}}";
  static std::tuple<> parts(Nothing /*nothing*/) { return {}; }
};

template <>
struct tare::compact::Traced<Light> {
  static constexpr std::string_view kFormat = "{}";
  static auto parts(Light light) { return std::tuple(light == Light::kRed ? "red" : "green"); }
};

namespace tare::compact {
namespace {

using namespace std::chrono_literals;

std::string escaped_text(std::string_view text) {
  std::string out;
  append_escaped(out, text);
  return out;
}

// Traces the arguments, and notes what fmt makes of them.
#define TRACE_AND_FORMAT(...)      \
  TARE_TRACE(module, __VA_ARGS__); \
  expected.push_back(escaped_text(fmt::format(__VA_ARGS__)))

TEST(Formats, SpecificationsReadBackAsFmtAppliesThem) {
  Module module({});
  Lines expected;
  TRACE_AND_FORMAT("{:*^9} {:+} {:#010x} {:#b} {:o} {:X} {:c} {:L}", 1, 2, 255U, 5, 8, 171, 65,
                   1000);
  TRACE_AND_FORMAT("{:8.3f} {:e} {:G} {:a} {: } {:.3}", 3.14159, 2.5F, 1e-9, 1.0, 1.5, 0.1F);
  TRACE_AND_FORMAT("{:d} {:>6} {:d} {:?} {:>12p}", true, false, 'a', '\n',
                   static_cast<void*>(&module));
  TRACE_AND_FORMAT("{:→<6}|{:.2}|{:?}|{:\n>3s}", "é", "abc", "a\"b", "\t");
  TRACE_AND_FORMAT("{1} {0:x} {1:>{0}} {2:{0}.{3}f}", 12, "two", 2.0, std::uint8_t{3});
  TRACE_AND_FORMAT("{:{}.{}}|{}", "precise", 6, 4, -1);
  TRACE_AND_FORMAT("{} {} {} {} {} {:>8}|{:*<{}}", 5ns, -7us, 3min, 2h, std::chrono::days(2), 15ms,
                   1s, 4);
  TRACE_AND_FORMAT("{:%H:%M:%S} {:%T} {:%Q %q} {:>9%R}", 3723004ms, -61s, 9ms, 90min);
  TRACE_AND_FORMAT("{} {:.2} {}", 1.5s, std::chrono::duration<float, std::milli>(0.125F),
                   std::chrono::duration<short, std::ratio<3, 7>>(4));
  EXPECT_THAT(messages(Reader(module)), testing::ElementsAreArray(expected));
}

TEST(Formats, TypesThatFmtLacksArePaddedAsText) {
  Module module({});
  const char* null = nullptr;
  const std::array<std::uint8_t, 2> bytes{1, 0xab};
  TARE_TRACE(module, "{:>7}|{:<6}|{:^7}|{:04}", null, bytes, module.client("alice"), std::byte{7});
  TARE_TRACE(module, "{:.3}|", std::string(5000, 'x'));
  TARE_TRACE(module, "{:{}}|{:{}}|", 1, -5, 2, 1U << 31);
  EXPECT_EQ(messages(Reader(module)), (Lines{" (null)|01ab  | alice |0007", "xxx[cut]|",
                                             "1|" + std::string(kMaxWidth - 1, ' ') + "2|"}));
}

TEST(Formats, TimesAreInUtcAndOtherClocksCountFromTheirEpochs) {
  using std::chrono::sys_time;
  Module module({});
  const sys_time<std::chrono::nanoseconds> time(1'700'000'000'000'000'123ns);
  TARE_TRACE(module, "{} {:%d %b %Y, %R %Z}", time, time);
  TARE_TRACE(module, "{} {:%F}", sys_time<std::chrono::milliseconds>(-1ms),
             std::chrono::sys_days(std::chrono::days(365)));
  TARE_TRACE(module, "{}", std::chrono::file_clock::from_sys(time));
  TARE_TRACE(module, "{} {:%S}", std::chrono::steady_clock::time_point(42ns), 1.25s);
  TARE_TRACE(module, "{} {:%T}", std::chrono::sys_seconds::max(),
             std::chrono::duration<double>(NAN));
  EXPECT_EQ(messages(Reader(module)),
            (Lines{"2023-11-14 22:13:20.000000123 14 Nov 2023, 22:13 UTC",
                   "1969-12-31 23:59:59.999 1971-01-01", "2023-11-14 22:13:20.000000123",
                   "42ns 01.250000", "9223372036854775807s nans"}));
}

TEST(Formats, ErrorCodesOutliveTheirCategories) {
  struct Category : std::error_category {
    const char* name() const noexcept override { return text.c_str(); }
    std::string message(int /*value*/) const override { return "unused"; }
    std::string text = "a category that is soon gone";
  };
  Module module({});
  TARE_TRACE(module, "{}", std::error_code(ENOENT, std::system_category()));
  TARE_TRACE(module, "{:.10}", std::make_error_code(std::errc::invalid_argument));
  TARE_TRACE(module, "{} {}", std::error_code(-3, *std::make_unique<Category>()), 1);
  EXPECT_EQ(messages(Reader(module)), (Lines{"system:2 (No such file or directory)", "generic:22",
                                             "a category that is soon gone:-3 1"}));
}

TEST(Formats, OwnTypesAreStoredAsTheirParts) {
  Module module({});
  const Route route{{1, 2}, 30ms, module.client("bob")};
  const volatile Light light = Light::kGreen;
  TARE_TRACE(module, "{} {} {}", 0, route, 9);
  TARE_TRACE(module.on_cpu(), "{:>10}|{}|{}", route.from, Nothing{}, light);
  TARE_TRACE(module, "{}", Nothing{});
  const Reader reader(module);
  EXPECT_EQ(messages(reader),
            (Lines{"0 30ms from (1, 2.0) for bob\\t" + std::string(20, 'z') + " 9",
                   "  (1, 2.0)|{}|green", "{}"}));
  std::vector<Type> types;
  for (const Field& field : reader.sources()[0].fields) types.push_back(field.type);
  EXPECT_EQ(types, (std::vector{Type::kI32, Type::kI32, Type::kF64, Type::kI64, Type::kClient,
                                Type::kString, Type::kI32}));
}

TEST(Levels, EventsBelowTheThresholdAreNotEvaluated) {
  Module module({.level = Level::kWarning});
  int evaluated = 0;
  const auto emit = [&] {
    TARE_TRACE_AT(module, Level::kTrace, "trace {}", ++evaluated);
    TARE_DEBUG(module, "debug {}", ++evaluated);
    TARE_INFO(module.on_cpu(), "info {}", ++evaluated);
    TARE_WARNING(module, "warning {}", ++evaluated);
    TARE_ERROR(module, "error {}", ++evaluated);
    TARE_CRITICAL(module, "critical {}", ++evaluated);
    TARE_TRACE(module, "none");
  };
  emit();
  module.set_level(Level::kNone);
  emit();
  EXPECT_EQ(messages(Reader(module)),
            (Lines{"warning 1", "error 2", "critical 3", "none", "none"}));
  module.set_level(Level::kTrace);
  emit();
  EXPECT_EQ(evaluated, 9);
  const Reader reader(module);
  ASSERT_EQ(reader.sources().size(), 7U);
  for (const Source& source : reader.sources()) {
    const auto level = static_cast<std::size_t>(source.level);
    EXPECT_TRUE(
        source.format.starts_with(source.level == Level::kNone ? "none" : kLevelNames.at(level)));
  }
}

// The message of an event that no compiler has checked; nothing if the reader refuses its source.
std::optional<std::string> message_of(const std::string& format, const std::vector<Type>& types,
                                      std::span<const Value> values,
                                      std::string_view arguments = {},
                                      std::uint32_t version = kFormatVersion) {
  Source source{.format = format};
  for (const Type type : types) source.fields.push_back({.type = type});
  if (!plan_message(source, arguments, version)) return std::nullopt;
  std::string text;
  append_message(text, {.source = &source, .values = values});
  return text;
}

std::string any_of(std::vector<std::string> choices) {
  return *rc::gen::elementOf(std::move(choices));
}

template <class T>
T any_value() {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<T>());
}

// Whatever fmt accepts must read back as fmt writes it.
void expect_as_fmt(const std::string& format, Type type, const Value& value, const auto& typed,
                   std::string_view arguments = {}) {
  const int amount = *rc::gen::inRange(0, 30);
  const std::array values{value, Value{.bits = static_cast<std::uint64_t>(amount)}};
  const auto read = message_of(format, {type, Type::kI32}, values, arguments);
  RC_ASSERT(read.has_value());
  try {
    RC_ASSERT(*read == escaped_text(fmt::format(fmt::runtime(format), typed, amount)));
  } catch (const fmt::format_error&) {
    RC_ASSERT(!read->empty() || type == Type::kString || !arguments.empty());
  }
}

std::string any_padding() { return any_of({"", "", "<", ">", "^", "*<", "0>", "é^", "\n>"}); }

TEST(Formats, AnySpecificationAgreesWithFmt) {
  EXPECT_TRUE(rc::check([] {
    for (int round = 0; round < 30; ++round) {
      std::string format = "{0:" + any_padding();
      format += any_of({"", "", "", "+", "-", " "}) + any_of({"", "", "", "#"}) +
                any_of({"", "", "", "0"});
      format += any_of({"", "1", "17", "{1}"}) + any_of({"", "", "", ".0", ".3", ".40", ".{1}"});
      format += any_of({"", "", "", "L"});
      if (format == "{0:") continue;  // {} keeps the shortest form of a float.
      const auto bits = any_value<std::uint64_t>();
      const std::string whole = format + any_of({"", "d", "x", "X", "o", "b", "B", "c"}) + "}";
      expect_as_fmt(whole, Type::kU64, {.bits = bits}, bits);
      expect_as_fmt(whole, Type::kI64, {.bits = bits}, static_cast<std::int64_t>(bits));
      expect_as_fmt(whole, Type::kBool, {.bits = bits % 2}, bits % 2 != 0);
      expect_as_fmt(whole, Type::kChar, {.bits = bits % 256}, static_cast<char>(bits));
      const std::string real = format + any_of({"", "e", "E", "f", "F", "g", "G", "a", "A"}) + "}";
      expect_as_fmt(real, Type::kF64, {.bits = bits}, std::bit_cast<double>(bits));
      const auto narrow = any_value<float>();
      expect_as_fmt(real, Type::kF32, {.bits = std::bit_cast<std::uint64_t>(double{narrow})},
                    narrow);
      const auto text = *rc::gen::arbitrary<std::string>();
      expect_as_fmt(format + any_of({"", "s", "?"}) + "}", Type::kString, {.bytes = text}, text);
    }
  }));
}

template <class Period>
void expect_duration_as_fmt(const std::string& format) {
  using Duration = std::chrono::duration<std::int64_t, Period>;
  const std::int64_t count = any_value<std::int32_t>();
  expect_as_fmt(format, Type::kI64, {.bits = static_cast<std::uint64_t>(count)}, Duration(count),
                description_of<Arguments<Duration, int>>());
}

TEST(Formats, AnyDurationAgreesWithFmt) {
  EXPECT_TRUE(rc::check([] {
    std::string format = "{0:" + any_padding() + any_of({"", "25", "{1}"});
    for (int count = *rc::gen::inRange(0, 4); count > 0; --count) {
      format += any_of({"%H", "%I", "%M", "%S", "%R", "%T", "%p", "%Q", "%q", "%%", "%n", "%H h"});
    }
    expect_duration_as_fmt<std::nano>(format + "}");
    expect_duration_as_fmt<std::ratio<1, 8>>(format + "}");
    expect_duration_as_fmt<std::ratio<7, 3>>(format + "}");
  }));
}

std::string any_description(int depth) {
  const auto kind =
      *rc::gen::element(ArgumentKind::kField, ArgumentKind::kField, ArgumentKind::kDuration,
                        ArgumentKind::kTime, ArgumentKind::kErrorCode, ArgumentKind::kParts);
  std::string bytes(1, static_cast<char>(kind));
  const auto put = [&](char byte) { bytes += byte; };
  if (kind == ArgumentKind::kDuration || kind == ArgumentKind::kTime) {
    for (int half = 0; half < 2; ++half) {
      put_number(put, *rc::gen::element<std::int64_t>(1, 1, 3, 1000, INT64_MAX, std::exa::num));
    }
  } else if (kind == ArgumentKind::kParts && depth < 3) {
    put_number(put, std::uint32_t{9});
    bytes += "{0}{0:^9}\1" + any_description(depth + 1);
  }
  return bytes;
}

TEST(Formats, AnOddSourceGivesOneBoundedLine) {
  std::size_t accepted = 0;
  EXPECT_TRUE(rc::check([&] {
    for (int round = 0; round < 100; ++round) {
      const bool is_printf = round % 2 == 0;
      std::string format = is_printf ? "%" : "{0:";
      for (int count = *rc::gen::inRange(0, 5); count > 0; --count) {
        format += any_of({is_printf ? "*" : "{1}",
                          is_printf ? ".*" : ".{1}",
                          "2147483647",
                          "99999999999",
                          ".2147483646",
                          "0",
                          "#",
                          "<",
                          "\xf0",
                          "\n",
                          "L",
                          "l",
                          "hh",
                          "f",
                          "a",
                          "s",
                          "c",
                          "n",
                          "m",
                          "?",
                          "p",
                          "d",
                          "%",
                          "%S",
                          "%c",
                          "%Y",
                          "%G",
                          "%Q",
                          "%E",
                          "%r",
                          "2$"});
      }
      if (!is_printf) format += '}';
      const auto text = *rc::gen::arbitrary<std::string>();
      const std::vector types{static_cast<Type>(any_value<std::uint8_t>() % 16), Type::kI32};
      const std::array values{
          Value{.bits = any_value<std::uint64_t>() >> any_value<std::uint8_t>() % 64,
                .bytes = text},
          Value{.bits = *rc::gen::element<std::uint64_t>(3, 1U << 31, INT32_MAX, -(1ULL << 31))}};
      const std::string arguments = is_printf
                                        ? std::string{static_cast<char>(ArgumentKind::kPrintf),
                                                      static_cast<char>(round % 4 / 2), 0}
                                        : any_description(0) + '\0';
      const auto read = message_of(format, types, values, arguments);
      if (!read) continue;
      ++accepted;
      RC_ASSERT(read->size() < std::size_t{64} * kMaxWidth);
      RC_ASSERT(std::ranges::none_of(*read, [](unsigned char letter) { return letter < ' '; }));
    }
  }));
  EXPECT_GT(accepted, 5000U);
}

TEST(Formats, PartsThatMultiplyAreRefused) {
  std::string arguments(1, static_cast<char>(ArgumentKind::kField));
  const std::array values{Value{.bits = 1}};
  for (std::size_t depth = 1; depth < 40; ++depth) {
    arguments.insert(0,
                     static_cast<char>(ArgumentKind::kParts) + std::string("\6\0\0\0{0}{0}\1", 11));
    EXPECT_EQ(message_of("{}", {Type::kU8}, values, arguments),
              depth < 8 ? std::optional(std::string(1U << depth, '1')) : std::nullopt);
  }
}

TEST(Formats, OlderVersionsHaveOnlyTheirOwnFormats) {
  const std::array values{Value{.bits = 255, .bytes = "text"}};
  EXPECT_EQ(message_of("{{{:x}}}", {Type::kU8}, values, {}, 2), "{ff}");
  EXPECT_EQ(message_of("{:x}", {Type::kString}, values, {}, 2), "text");
  for (const char* format : {"{:5}", "{0}", "{:}", "none"}) {
    EXPECT_EQ(message_of(format, {Type::kU8}, values, {}, 2), std::nullopt) << format;
  }
}

}  // namespace
}  // namespace tare::compact
