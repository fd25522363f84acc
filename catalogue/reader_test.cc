#include "catalogue/reader.h"

#include <gtest/gtest.h>

#include "runtime/base/errors.h"
#include "runtime/base/random.h"

namespace tare::catalogue {
namespace {

constexpr std::string_view kSample = R"([[event]]
name = "sent"
format = "{} bytes to {}"
fields = ["bytes: u32", "peer:string"]
)";

std::string changed(std::string_view from, std::string_view to) {
  std::string text(kSample);
  return text.replace(text.find(from), from.size(), to);
}

std::string error_for(const std::string& text) {
  try {
    parse(text, "events.toml");
    return "accepted";
  } catch (const UsageError& error) {
    return error.what();
  }
}

TEST(Catalogue, ReadsAFileAsWindowsSavesIt) {
  const std::vector<EventSpec> events = parse("\xef\xbb\xbf" + changed("\n", "\r\n\r\n"), "file");
  ASSERT_EQ(events.size(), 1U);
  EXPECT_EQ(events[0].format, "{} bytes to {}");
  EXPECT_EQ(events[0].fields.at(1).name, "peer");
  EXPECT_EQ(events[0].fields.at(1).type, "string");
}

TEST(Catalogue, AMistakeIsNamedWithItsLine) {
  EXPECT_EQ(error_for(changed(" to {}", "")),
            "events.toml:3: the format of 'sent' has 1 {} for 2 fields");
  EXPECT_EQ(error_for(changed("peer", "bytes")), "events.toml:4: the name 'bytes' is used twice");
  EXPECT_TRUE(
      error_for(changed("u32", "int")).starts_with("events.toml:4: there is no type 'int'"));
  EXPECT_TRUE(error_for(changed("{} b", "{:x} b")).starts_with("events.toml:3: a brace"));
  EXPECT_TRUE(error_for(changed("sent", "a b")).starts_with("events.toml:1: 'a b' is not a name"));
  EXPECT_EQ(error_for(""), "events.toml: there is no [[event]] table");
}

TEST(Catalogue, AnyDamageIsAcceptedOrRefusedByName) {
  Random random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string text(kSample);
    const auto size = static_cast<std::uint32_t>(text.size());
    text[random.below(size)] = kSample[random.below(size)];
    text.erase(random.below(size), random.below(3));
    const std::string error = error_for(text);
    EXPECT_TRUE(error == "accepted" || error.starts_with("events.toml:")) << text << error;
  }
}

}  // namespace
}  // namespace tare::catalogue
