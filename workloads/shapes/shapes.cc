#include "workloads/shapes/shapes.h"

#include <bit>

#include "runtime/base/strings.h"

namespace tare::shapes {
namespace {

constexpr std::size_t kTextBytes = 16;

constexpr auto texts_between(char first, char last) {
  std::array<std::array<char, kTextBytes + 1>, 64> texts{};
  Random random(0);
  for (auto& text : texts) {
    for (char& letter : std::span(text).first(kTextBytes)) {
      letter = static_cast<char>(first + random.below(last - first + 1));
    }
  }
  return texts;
}
constexpr auto kTexts = texts_between('!', '~');
constexpr auto kWords = texts_between('A', 'Z');

constexpr auto kShapes = []<Event... E>(EventList<E...> /*list*/) {
  return std::array{&E::kInfo...};
}(ShapeList{});

template <class... Integers>
void randomise(Random& random, Integers&... fields) {
  ((fields = static_cast<Integers>(random.next())), ...);
}

}  // namespace

Shape shape_of(const Settings& settings) {
  std::vector<std::string_view> names;
  names.reserve(kShapes.size());
  for (const EventInfo* shape : kShapes) names.push_back(shape->name);
  return static_cast<Shape>(settings.choice("shape", names));
}

const EventInfo& info_of(Shape shape) { return *kShapes.at(static_cast<std::size_t>(shape)); }

std::string names_in_words(bool (*suits)(const EventInfo&)) {
  Strings names;
  for (const EventInfo* shape : kShapes) {
    if (suits(*shape)) names.emplace_back(shape->name);
  }
  const std::string last = names.back();
  names.pop_back();
  return join(names) + " or " + last;
}

std::string_view random_word(Random& random) {
  return {kWords[random.below(kWords.size())].data(), kTextBytes};
}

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
