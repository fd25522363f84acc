#include "reports/formats/json.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "reports/formats/json_reader.h"
#include "runtime/base/errors.h"
#include "runtime/base/random.h"

namespace tare {
namespace {

using namespace std::string_literals;

std::string json_refusal(auto read) {
  try {
    read();
  } catch (const UsageError& error) {
    return error.what();
  }
  return "accepted";
}

// Valid UTF-8, with a character of each length and each kind of escape.
std::string random_text(Random& random) {
  constexpr std::string_view kPieces[] = {"a",    "\"", "\\", "\n", {"\0", 1},
                                          "\x7f", "é",  "日", "😀"};
  std::string text;
  while (random.below(6) != 0) text += kPieces[random.below(std::size(kPieces))];
  return text;
}

// Some objects are large enough to get an index.
Json random_json(Random& random, int depth) {
  const std::uint64_t bits = random.next() >> random.below(64);
  const auto real = std::bit_cast<double>(random.next());
  const Json scalars[] = {nullptr,
                          bits % 2 == 0,
                          bits,
                          static_cast<std::int64_t>(~bits),
                          std::isfinite(real) ? real : 0.0,
                          static_cast<double>(bits) / 1e6,
                          random_text(random)};
  if (depth == 0 || random.below(3) == 0) return scalars[random.below(std::size(scalars))];
  Json json = random.below(2) == 0 ? Json::array() : Json::object();
  for (unsigned left = random.below(depth == 1 ? 80 : 4); left > 0; --left) {
    Json& child = json.is_array() ? json.push_back(nullptr) : json[random_text(random)];
    child = random_json(random, depth - 1);
  }
  return json;
}

TEST(JsonText, AnyValueReadsBackInEveryStyleAndDamageIsReadOrRefused) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const Json json = random_json(random, 4);
    std::string text =
        json.dump({.indent = random.below(3), .compact_flat_arrays = round % 2 == 0});
    ASSERT_EQ(parse_json(text), json);
    ASSERT_EQ(parse_json(text).dump(), Json(json).dump());  // Equality ignores types and order.
    ASSERT_EQ(parse_json(json.dump({.whole_as_integer = true})), json);
    const std::size_t at = random.below(text.size());
    text[at] = static_cast<char>(random.below(256));
    const std::string outcome = json_refusal([&] { parse_json(text, "f"); });
    ASSERT_TRUE(outcome == "accepted" || outcome.starts_with("f: ")) << outcome;
  }
}

TEST(JsonText, NumbersKeepTheirTypeAndEveryDigit) {
  const std::string exact =
      "[0,18446744073709551615,-9223372036854775808,3.0,-0.0,0.0001,1e-05,0.30000000000000004,"
      "999999999999999.0,1e+15,5e-324,1.7976931348623157e+308]";
  EXPECT_EQ(parse_json(exact).dump(), exact);
  EXPECT_EQ(parse_json("[18446744073709551616,1e-400,-1e-400,0e999]").dump(),
            "[1.8446744073709552e+19,0.0,-0.0,0.0]");
  const Json doubles = std::vector{3.0, -0.0, 0x1p53, std::nan(""), HUGE_VAL};
  EXPECT_EQ(doubles.dump({.whole_as_integer = true}), "[3,-0.0,9.007199254740992e+15,null,null]");
}

TEST(JsonText, StringsAreEscapedAndBadUtf8IsReplaced) {
  const std::string text = "\"\\\n\0\x7f\xc2\x9b é\xe2\x82!\xff"s;
  EXPECT_EQ(Json(text).dump(), "\"\\\"\\\\\\n\\u0000\x7f\xc2\x9b é\uFFFD!\uFFFD\"");
  std::string out;
  EXPECT_FALSE(append_json_string(out, text, JsonEscapes::kForTerminal));
  EXPECT_EQ(out, R"("\"\\\u000a\u0000\u007f\u009b é\ufffd\ufffd!\ufffd")");
  EXPECT_EQ(parse_json(R"({"a\tb": "\ud83d\ude00\/"})"), (Json{{"a\tb", "😀/"}}));
}

TEST(JsonText, IsIndentedAsTheStyleSays) {
  const Json json{{"b", std::vector{1, 2}}, {"a", Json::object()}};
  EXPECT_EQ(json.dump({.indent = 2}), "{\n  \"b\": [\n    1,\n    2\n  ],\n  \"a\": {}\n}");
  EXPECT_EQ(json.dump({.indent = 1, .compact_flat_arrays = true}),
            "{\n \"b\": [1,2],\n \"a\": {}\n}");
}

TEST(JsonText, ARepeatedKeyKeepsItsFirstPositionAndItsLastValue) {
  for (const std::size_t count : {3, 32, 33, 1000}) {
    std::string others;
    for (std::size_t at = 1; at < count; ++at) others += ",\"" + std::to_string(at) + "\":0";
    const Json json = parse_json(R"({"z":[1])" + others + R"(,"z":{"a":2}})");
    EXPECT_EQ(Json(json).dump(), R"({"z":{"a":2})" + others + "}");
    EXPECT_TRUE(json.contains(std::to_string(count - 1)));
    EXPECT_FALSE(json.contains("0"));
  }
}

TEST(JsonText, EqualityIsOfValues) {
  EXPECT_EQ(parse_json(R"({"a": 1, "b": [null]})"), parse_json(R"({"b": [null], "a": 1.0})"));
  const Json all = parse_json(R"([null, false, true, 0, 1, -1, 18446744073709551615,
      18446744073709551614, 0.5, "", "1", [], [1], [2], {}, {"a": null}, {"b": null}, {"a": 1}])");
  for (const Json& left : all) {
    for (const Json& right : all) EXPECT_EQ(left == right, &left == &right) << left << right;
  }
}

TEST(JsonText, ARefusalNamesTheLineAndTheColumn) {
  const auto of = [](const char* text) { return json_refusal([&] { parse_json(text, "f", 2); }); };
  EXPECT_EQ(of("[1,\n  ]"), "f: parse error at line 2, column 3: syntax error at ']'");
  EXPECT_EQ(of("{} {}"), "f: parse error at line 1, column 4: extra data at '{'");
  EXPECT_EQ(of("[1."), "f: parse error at line 1, column 4: incomplete JSON");
  EXPECT_EQ(of("1e999"), "f: parse error at line 1, column 6: exponent overflow");
  EXPECT_NE(of("\"\xff\""), "accepted");
  EXPECT_EQ(of("[[[]]]"), "f: at byte 2: nested deeper than the limit of 2");
  EXPECT_EQ(of("\xfe\xff"), "f: the file is UTF-16");
  EXPECT_EQ(of("\xef\xbb\xbf[[]]\r\n"), "accepted");
}

TEST(JsonNode, NamesThePlaceOfAWrongOrAbsentValue) {
  const Json json = parse_json(R"({"a": [{}, {"b": -1}]})");
  const JsonNode second = JsonNode(json, "f")["a"].elements().at(1);
  EXPECT_EQ(json_refusal([&] { second["b"].whole(); }),
            "f: a[1].b: expected a whole number that isn't negative, found number");
  EXPECT_EQ(json_refusal([&] { second["c"]["d"]; }),
            "f: a[1].c: expected an object, found nothing");
  EXPECT_EQ(json_refusal([&] { JsonNode(json).text(); }), "expected a string, found object");
}

}  // namespace
}  // namespace tare
