#include "workloads/json/json.h"

#include <gmock/gmock.h>

#include "reports/formats/json_reader.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/paths.h"
#include "runtime/base/random.h"
#include "workloads/json/generator.h"
#include "workloads/support/testing.h"

namespace tare {
namespace {

using ::testing::HasSubstr;
using testing::RecordedTrial;

const testing::SmallWorkload<JsonWorkload> kJson;

struct JsonFile {
  explicit JsonFile(std::string_view contents) { write_file_atomically(path, contents); }

  RecordedTrial run() const { return kJson.run({{"live", "1KiB"}, {"passes", "2"}}, path); }
  // What follows the path.
  std::string refusal() const {
    try {
      json::read_document(path);
    } catch (const UsageError& error) {
      return std::string(error.what()).substr(path.size());
    }
    return "accepted";
  }

  ScratchFolder folder;
  std::string path = folder / "document.json";
};

// Through a heap that moves everything at every allocation, and from a block of the exact size.
std::string round_trip(std::string_view text) {
  const std::vector<char> block(text.begin(), text.end());
  World world;
  NullTracer tracer({});
  MovingCollector collector(world, {.settings = kJson.config({{"period", "1"}}).settings});
  ThreadTask task(Plugins<NullTracer, MovingCollector>{tracer, collector, world});
  StallClock clock;
  json::TreeBuilder<NullTracer, MovingCollector> builder(task, clock);
  json::Writer out(0);
  json::write_tree<MovingCollector>(task, clock, builder.parse({block.data(), block.size()}), out);
  return std::string(out.text());
}

std::string random_text(Random& random) {
  constexpr std::array<std::string_view, 14> kParts{
      "a", "key", "\"", "\\", "/", "\n", "\x01", {"\0", 1}, "\x7f", "é", "ࠀ", "\uffff", "😀", "\b"};
  std::string text;
  for (auto left = random.below(5); left > 0; --left) text += kParts[random.below(kParts.size())];
  return text;
}

Json random_value(Random& random, int depth) {
  const std::uint32_t kind = depth == 0 ? random.below(6) : 2 + random.below(8);
  if (kind == 0) return nullptr;
  if (kind == 1) return random.below(2) == 0;
  if (kind == 2) return static_cast<std::int64_t>(random.next()) >> random.below(64);
  if (kind == 3) return random.next();
  if (kind == 4)
    return std::ldexp(random.below(1000) - 500.0, static_cast<int>(random.below(200)) - 100);
  if (kind == 5) return random_text(random);
  Json container = kind < 8 ? Json::array() : Json::object();
  for (std::uint32_t left = random.below(5); left > 0; --left) {
    Json& item = kind < 8 ? container.push_back(nullptr) : container[random_text(random)];
    item = random_value(random, depth - 1);
  }
  return container;
}

// The same JSON in ASCII. random_text() has no other character that needs an escape.
std::string with_escapes(std::string text) {
  for (const auto& [character, escape] : std::array<std::pair<std::string_view, const char*>, 4>{
           {{"é", "\\u00e9"}, {"ࠀ", "\\u0800"}, {"\uffff", "\\uffff"}, {"😀", "\\ud83d\\ude00"}}}) {
    for (std::size_t at = 0; (at = text.find(character, at)) != std::string::npos;) {
      text.replace(at, character.size(), escape);
    }
  }
  return text;
}

TEST(Json, WritesWhatAnotherLibraryWrites) {
  Random random(1);
  for (int round = 0; round < 400; ++round) {
    const Json value = random_value(random, round % 4);
    const std::string text = value.dump({.indent = random.below(3)});
    ASSERT_EQ(round_trip(random.below(2) == 0 ? with_escapes(text) : text), value.dump());
  }
  const std::string generated = json::generate_document(1, 4000);
  EXPECT_EQ(parse_json(round_trip(generated)), parse_json(generated));
}

TEST(Json, AcceptsDamagedTextOnlyIfAnotherLibraryDoes) {
  constexpr std::string_view kBytes = "{}[],:\"\\u019dD-+.eE tn\r\x80\x9f\xa0\xc1\xe0\xed\xf0\xf4";
  Random random(2);
  int accepted = 0;
  for (int round = 0; round < 10'000; ++round) {
    std::string text = random_value(random, 2).dump();
    if (round % 2 == 0) text = with_escapes(text);
    for (std::uint32_t left = 1 + random.below(2); left > 0; --left) {
      const std::uint32_t at = random.below(static_cast<std::uint32_t>(text.size() + 1));
      const std::uint32_t removed = random.below(3);
      const std::uint32_t added = random.below(2);
      text.replace(at, removed, added, kBytes[random.below(kBytes.size())]);
    }
    const std::vector<char> block(text.begin(), text.end());
    try {
      json::summarise({block.data(), block.size()});
    } catch (const json::SyntaxError& error) {
      ASSERT_LE(error.offset, text.size());
      ASSERT_THROW(parse_json(text), UsageError) << text;
      continue;
    }
    ++accepted;
    try {
      const Json value = parse_json(text);
      ASSERT_EQ(parse_json(round_trip(text)), value);
    } catch (const UsageError& error) {
      ASSERT_THAT(error.what(), HasSubstr("exponent overflow"));  // A double's limit, not JSON's.
    }
  }
  EXPECT_GT(accepted, 1000);
  EXPECT_LT(accepted, 9000);
}

TEST(Json, KeepsNumbersAndRepeatedKeysExactly) {
  const std::string text =
      "[0,-0,-0.0,1.10,1E+400,1e-400,0.1000000000000000055511151231257827,9007199254740993,"
      "9223372036854775807,9223372036854775808,-9223372036854775808,-9223372036854775809," +
      std::string(10'000, '7') + R"(,{"a":1,"a":2}])";
  EXPECT_EQ(round_trip(text), text);
  EXPECT_EQ(round_trip(R"("\ud83d\uDE00\u00e9\/\u0000")"), R"("😀é/\u0000")");
}

TEST(Json, RefusesBrokenTextWithItsPlaceAndCause) {
  using namespace std::string_literals;
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", ":1:1: the file is empty"},
           {" \n", ":2:1: expected a value, but found the end of the file"},
           {"[1,\r\n 2,\r\n]", ":3:1: expected another item after ',', but found ']'"},
           {"\xef\xbb\xbf{\"é\" 1}", ":1:6: expected ':', but found '1'"},
           {"[1}", ":1:3: expected ',' or ']', but found '}'"},
           {"{}\r{}", ":2:1: expected the end of the document, but found '{'"},
           {"[01]", ":1:2: a number has a leading zero"},
           {"[\x1b]", ":1:2: expected a value, but found byte 0x1b"},
           {"[\"abc", ":1:2: the file ends inside the string that starts here"},
           {"\"a\nb\"", ":1:3: a string holds the control character 0x0a"},
           {R"("\ud83dx")", R"(:1:2: \ud83d is half of a surrogate pair)"},
           {"\"caf\xe9\"", ":1:5: invalid UTF-8, starting with byte 0xe9"},
           {"\"\xed\xa0\x80\"", ":1:2: invalid UTF-8, starting with byte 0xed"},
           {"\xff\xfe[\0]\0"s, ":1:1: the file is UTF-16, but JSON is UTF-8"},
           {"\0[\0]"s, ":1:1: the file is UTF-16BE, but JSON is UTF-8"},
           {std::string(1'000'000, '['), ":1:1001: nesting is deeper than the limit of 1000"}}) {
    EXPECT_EQ(JsonFile(text).refusal(), message);
  }
  const JsonFile huge("");
  ASSERT_EQ(truncate(huge.path.c_str(), json::kMaxDocumentBytes + 1), 0);
  EXPECT_EQ(huge.refusal(), ": larger than the limit of 256 MiB");
}

TEST(Json, RunsDocumentsOfExtremeShapes) {
  std::string flat = "[0";
  for (int count = 1; count < 20'000; ++count) flat += ",0";
  for (const auto& [text, values] : std::vector<std::pair<std::string, std::uint64_t>>{
           {"{}", 1},
           {"7", 1},
           {"\"\"", 1},
           {'"' + std::string(3 * json::kPieceBytes, 'x') + "\\n\"", 1},
           {std::string(100'000, ' ') + "null", 1},
           {flat + "]", 20'001},
           {std::string(json::kMaxDepth, '[') + std::string(json::kMaxDepth, ']'), 1000}}) {
    EXPECT_EQ(JsonFile(text).run().checks.at("values"), values);
  }
}

TEST(Json, ChecksDependOnTheContentAlone) {
  const auto checks = JsonFile(R"({"a":["é",1]})").run().checks;
  EXPECT_EQ(JsonFile("\xef\xbb\xbf{\r\n\t\"a\": [\"\\u00e9\", 1]\r\n}\r\n").run().checks, checks);
  EXPECT_NE(JsonFile(R"({"b":["é",1]})").run().checks, checks);

  const RecordedTrial plain = kJson.run();
  EXPECT_EQ(plain.operations, 8U);
  EXPECT_EQ(plain.events,
            8 * (plain.checks.at("objects") + plain.checks.at("arrays") + 2 * kEventsPerScope));
  const RecordedTrial shared = kJson.run({{"workers", "3"}, {"live", "0"}});
  EXPECT_EQ(shared.checks, plain.checks);
  EXPECT_EQ(shared.operations, plain.operations);
  EXPECT_EQ(
      kJson.run({{"document", "600"}, {"live", "3KiB"}, {"period", "1"}, {"workers", "2"}}).checks,
      kJson.run({{"document", "600"}, {"live", "0"}}).checks);
}

TEST(Json, StatesItsAllocations) {
  // Either side of where the stack of pending values doubles.
  for (const char* text : {"5", "[1,2,3,4,5,6,7]", "[1,2,3,4,5,6,7,8]", R"({"a":[{},"b",null]})"}) {
    const JsonFile file(text);
    const RecordedTrial trial = kJson.run<testing::WatchedCollector>({{"live", "0"}}, file.path);
    EXPECT_EQ(trial.checks.at("allocations"), trial.allocations) << text;
  }
}

TEST(Json, FitsTheHeapItAsksForAndNotHalfOfIt) {
  kJson.expect_heap_needs(110, 50, {{"workers", "2"}});
}

// Changes one integer as it is stored.
struct IntegerSpoilingCollector : MovingCollector {
  using MovingCollector::MovingCollector;
  static inline int stores_left = 0;
  struct Mutator : MovingCollector::Mutator {
    using MovingCollector::Mutator::Mutator;
    static void store(void* holder, void** slot, void* object) noexcept {
      auto* value = static_cast<json::Value*>(object);
      if (value->kind == json::Kind::kInteger && --stores_left == 0) {
        json::as<json::Integer>(value)->value ^= 1;
      }
      MovingCollector::Mutator::store(holder, slot, object);
    }
  };
};

TEST(Json, NoticesOneWrongBitInAnyPhase) {
  const JsonFile file("5");  // A tree and its slot take 24 bytes.
  // In the first tree, in one that is only retained, and in the timed one.
  for (const int store : {1, 8, 10}) {
    IntegerSpoilingCollector::stores_left = store;
    EXPECT_THROW(kJson.run<IntegerSpoilingCollector>({{"live", "48"}, {"passes", "1"}}, file.path),
                 CheckFailure);
  }
}

// Runs on each document that the folder's expected.json names.
void expect_known_counts(const std::string& folder) {
  const Json documents = parse_json(read_file(folder + "expected.json", kMiB));
  ASSERT_FALSE(documents.empty());
  for (const auto& [name, known] : documents.members()) {
    const RecordedTrial trial =
        kJson.run({{"live", "0"}, {"passes", "1"}, {"period", "200k"}}, folder + name);
    for (const char* check : {"values", "objects", "arrays", "strings", "string_bytes"}) {
      EXPECT_EQ(trial.checks.at(check), known.at(check).whole()) << name << check;
    }
  }
}

TEST(Json, SampleDocumentsGiveTheirKnownCounts) {
  expect_known_counts(TARE_SOURCE_DIR "/workloads/json/fixtures/");
}

TEST(Json, RealDocumentsGiveTheirKnownCounts) {
  const std::string folder = TARE_TEST_DATA "/json/";
  if (access(folder.c_str(), R_OK) != 0) GTEST_SKIP() << folder << " is absent";
  expect_known_counts(folder);
}

}  // namespace
}  // namespace tare
