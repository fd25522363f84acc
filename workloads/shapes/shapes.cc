#include "workloads/shapes/shapes.h"

#include <bit>

namespace tare::shapes {
namespace {

constexpr std::size_t kTextBytes = 16;

constexpr auto kTexts = [] {
  std::array<std::array<char, kTextBytes + 1>, 64> texts{};
  Random random(0);
  for (auto& text : texts) {
    for (char& letter : std::span(text).first(kTextBytes)) {
      letter = static_cast<char>('!' + random.below('~' - '!' + 1));
    }
  }
  return texts;
}();

template <class... Integers>
void randomise(Random& random, Integers&... fields) {
  ((fields = static_cast<Integers>(random.next())), ...);
}

}  // namespace

void fill(events::Ints& event, Random& random) { randomise(random, event.first, event.second); }

void fill(events::String& event, Random& random) {
  randomise(random, event.id, event.flags);
  event.name = {kTexts[random.below(kTexts.size())].data(), kTextBytes};
}

void fill(events::Packet& event, Random& random) {
  randomise(random, event.source, event.source_port, event.destination, event.destination_port,
            event.protocol, event.length);
}

std::uint64_t fingerprint(const EventInfo& event, std::span<const FieldValue> fields) {
  std::uint64_t print = 0;
  const auto add = [&]<class Value>(const Value& value) {
    if constexpr (std::same_as<Value, std::string_view>) {
      for (const char letter : value) print = fold(print, static_cast<unsigned char>(letter));
    } else {
      print = fold(print, std::bit_cast<std::uint64_t>(value));
    }
  };
  add(event.name);
  for (const FieldValue& field : fields) std::visit(add, field);
  return print;
}

}  // namespace tare::shapes
