// Fields come back as they went in.
#include <algorithm>
#include <bit>
#include <limits>

#include "harness/conformance/check.h"
#include "harness/conformance/tracers/checks.h"
#include "harness/conformance/tracers/script.h"
#include "runtime/base/random.h"
#include "runtime/base/units.h"

namespace tare::conformance::tracers {
namespace {

using namespace std::string_literals;

constexpr std::size_t kTextField = 5;
static_assert(events::EveryType::kInfo.fields[kTextField].type == FieldType::kString);

std::string random_letters(Random& random, std::size_t length) {
  std::string text(length, ' ');
  for (char& letter : text) letter = static_cast<char>('a' + random.below(26));
  return text;
}

// Each integer is the low bits of `bits`.
events::EveryType every_type(std::uint64_t bits, std::string_view text) {
  return {.u8 = static_cast<std::uint8_t>(bits),
          .u16 = static_cast<std::uint16_t>(bits),
          .u32 = static_cast<std::uint32_t>(bits),
          .u64 = bits,
          .f32 = 1.5F,
          .text = text,
          .i8 = static_cast<std::int8_t>(bits),
          .i16 = static_cast<std::int16_t>(bits),
          .i32 = static_cast<std::int32_t>(bits),
          .i64 = static_cast<std::int64_t>(bits),
          .f64 = -2.25};
}

FieldValue random_value(FieldType type, Random& random, std::string_view text) {
  const auto ordinal = static_cast<unsigned>(type);
  const unsigned unused_bits = 64 - (8U << ordinal % 4);
  if (type <= FieldType::kU64) return random.next() >> unused_bits;
  if (type <= FieldType::kI64) return static_cast<std::int64_t>(random.next()) >> unused_bits;
  if (type <= FieldType::kF64) return random.below(1 << 20) / 64.0;  // Exact in a float too.
  return text;
}

template <class Float>
std::vector<Float> edges_of(Random& random) {
  using Limits = std::numeric_limits<Float>;
  using Bits = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;
  std::vector<Float> edges{0,
                           Limits::denorm_min(),
                           Limits::min() - Limits::denorm_min(),
                           Limits::min(),
                           Float{1} / 10,
                           1 + Limits::epsilon(),
                           Limits::max(),
                           Limits::infinity(),
                           Limits::quiet_NaN()};
  while (edges.size() < 100)
    edges.push_back(std::bit_cast<Float>(static_cast<Bits>(random.next())));
  return edges;
}

// Emits the text as a middle field of one event, and as the last field of another.
void emit_text(Script& script, const std::string& text) {
  script.emit(every_type(42, text));
  script.emit(events::String{1, 2, text});
}

void emit_nuls(Script& script) {
  for (const std::string& text : {"a\0b"s, "\0"s, "\0first"s, "last\0"s, std::string(100, '\0')}) {
    emit_text(script, text);
  }
}

std::size_t text_field_of(const Entry& entry) {
  return entry.event == &events::EveryType::kInfo ? kTextField : entry.fields.size() - 1;
}

}  // namespace

void catalogue_round_trip(const Tested& plugin) {
  Script script(plugin);
  Random random(seed());
  for (int round = 0; round < 4; ++round) {
    for (const EventInfo* event : events::kCatalogue) {
      if (event == &events::LibraryCalled::kInfo) continue;
      std::vector<std::string> texts(event->fields.size());
      std::vector<FieldValue> fields(texts.size());
      for (std::size_t at = 0; at < fields.size(); ++at) {
        texts[at] = random_letters(random, random.below(24));
        fields[at] = random_value(event->fields[at].type, random, texts[at]);
      }
      script.emit(*event, fields);
    }
  }
  script.require_all();
}

void integer_edges(const Tested& plugin) {
  Script script(plugin);
  for (unsigned bit = 0; bit < 64; ++bit) {
    const std::uint64_t power = std::uint64_t{1} << bit;
    for (const std::uint64_t bits : {power - 1, power, power + 1, -power - 1, -power}) {
      script.emit(every_type(bits, "text"));
    }
  }
  script.require_all();
}

void float_edges(const Tested& plugin) {
  Script script(plugin);
  Random random(seed());
  const std::vector<float> floats = edges_of<float>(random);
  const std::vector<double> doubles = edges_of<double>(random);
  events::EveryType event = every_type(42, "text");
  for (std::size_t at = 0; at < floats.size(); ++at) {
    for (const bool negated : {false, true}) {
      event.f32 = negated ? -floats[at] : floats[at];
      event.f64 = negated ? -doubles[at] : doubles[at];
      script.emit(event);
    }
  }
  script.require_all();
}

void string_lengths(const Tested& plugin) {
  Script script(plugin);
  Random random(seed());
  for (std::size_t length = 0; length <= kWholeStringBytes; ++length) {
    emit_text(script, random_letters(random, length));
  }
  script.require_all();
}

void string_bytes(const Tested& plugin) {
  Script script(plugin);
  for (const char* text : {"{}", "{0} {{ }", "%s%n%", "\\n\\", "\"quoted\"", " padded ", "line\n",
                           "\r\n\r\n", "\x1b[2J", "h\xc3\xa9\xf0\x9f\x99\x82", "\xc3", "\xff\xfe",
                           " i8=1 i16=2 i32=3 i64=4 f64=5", " flags=1 name=x"}) {
    emit_text(script, text);
  }
  for (int byte = 1; byte < 256; ++byte) emit_text(script, std::string(3, static_cast<char>(byte)));
  script.require_all();
}

void strings_are_copied(const Tested& plugin) {
  Script script(plugin);
  Random random(seed());
  std::string text(kWholeStringBytes, ' ');  // Every round reuses this buffer.
  for (int round = 0; round < 50; ++round) {
    text.assign(random_letters(random, 1 + random.below(kWholeStringBytes)).c_str());
    emit_text(script, text);
    std::ranges::fill(text, '#');
  }
  script.require_all();
}

void null_string(const Tested& plugin) {
  Script script(plugin);
  stage("emitting a string whose data is null");
  for (int round = 0; round < 3; ++round) {
    script.emit(every_type(42, {}));
    script.emit(events::String{1, 2, {}});
  }
  script.require_all();
}

void nul_harms_nothing_else(const Tested& plugin) {
  Script script(plugin);
  emit_nuls(script);
  script.require_all([](Entry& emitted, const Entry& read) {
    auto& text = std::get<std::string>(emitted.fields[text_field_of(emitted)]);
    if (std::get<std::string>(read.fields[text_field_of(read)]) == text) return;
    text.resize(text.find('\0'));
    emitted.cut = read.cut;
  });
}

void embedded_nul(const Tested& plugin) {
  Script script(plugin);
  emit_nuls(script);
  script.require_all();
}

void oversized_string(const Tested& plugin) {
  Script script(plugin);
  Random random(seed());
  const std::string letters = random_letters(random, 64 * kKiB + 1);
  stage("emitting long strings");
  for (std::size_t length = 250; length <= 258; ++length) {
    emit_text(script, letters.substr(0, length));
  }
  emit_text(script, letters.substr(0, 4 * kKiB));
  script.emit(every_type(42, letters));
  script.require_all([](Entry& emitted, const Entry& read) {
    auto& text = std::get<std::string>(emitted.fields[text_field_of(emitted)]);
    const std::size_t kept = std::get<std::string>(read.fields[text_field_of(read)]).size();
    if (kept < kWholeStringBytes || kept >= text.size()) return;
    text.resize(kept);
    emitted.cut = true;
  });
}

void long_strings(const Tested& plugin) {
  Script script(plugin);
  Random random(seed());
  for (const std::size_t length : {253UL, 254UL, 255UL, 256UL, 510UL, 2048UL, kLongStringBytes}) {
    emit_text(script, random_letters(random, length));
  }
  script.require_all();
}

void reads_back_twice(const Tested& plugin) {
  Script script(plugin);
  for (std::uint32_t number = 0; number < 200; ++number) script.emit(events::Ints{number, ~number});
  const std::vector<Entry> first = script.require_all();
  const std::uint64_t occupied_bytes = script.totals().occupied_bytes;
  const std::vector<Entry> second = script.require_all();
  for (std::size_t at = 0; at < first.size(); ++at) {
    require(first[at].utc_ns == second[at].utc_ns, "an event's time was read as {}, and then as {}",
            first[at].utc_ns, second[at].utc_ns);
  }
  require(script.totals().occupied_bytes == occupied_bytes,
          "occupied_bytes was {}, and then {} with no event between", occupied_bytes,
          script.totals().occupied_bytes);
  script.emit(events::Empty{});
  script.require_all();
}

}  // namespace tare::conformance::tracers
