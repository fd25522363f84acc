#include "workloads/json/generator.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "runtime/base/random.h"
#include "workloads/json/writer.h"

namespace tare::json {
namespace {

constexpr std::uint64_t kMeanEntryBytes = 146;
constexpr int kDeepestFolder = 15;

void put_name(Writer& out, Random& random, bool is_folder) {
  constexpr std::array<std::string_view, 4> kSuffixes{".go", "_test.go", ".c", ".html"};
  for (std::uint32_t left = 3 + random.below(is_folder ? 8 : 32); left > 0; --left) {
    out.put(static_cast<char>('a' + random.below(26)));
  }
  if (random.below(64) == 0) out.put(R"(\u00e9 \"\ud83d\ude00\")");
  if (!is_folder) out.put(kSuffixes[random.below(kSuffixes.size())]);
}

// Writes an entry, and `descendants` more below it.
void put_entry(Writer& out, Random& random, std::uint32_t descendants, int depth) {
  out.put(R"({"name":")");
  put_name(out, random, descendants != 0);
  out.put(R"(","kids":[)");
  for (std::uint32_t left = descendants; left > 0;) {
    const bool is_folder = depth < kDeepestFolder && random.below(8) == 0;
    const std::uint32_t below = is_folder ? random.below(left) : 0;
    put_entry(out, random, below, depth + 1);
    left -= below + 1;
    if (left > 0) out.put(',');
  }
  out.put(R"(],"cl_weight":0.)");
  out.put_integer(static_cast<std::int64_t>(random.next() >> 11));
  out.put(R"(,"touches":)");
  out.put_integer(1 + descendants + random.below(16));
  const std::int64_t first = 1'200'000'000 + std::int64_t{random.below(100'000'000)};
  const std::int64_t span = random.below(20'000'000);
  out.put(R"(,"min_t":)");
  out.put_integer(first);
  out.put(R"(,"max_t":)");
  out.put_integer(first + span);
  out.put(R"(,"mean_t":)");
  out.put_integer(first + span / 2);
  out.put('}');
}

}  // namespace

std::string generate_document(std::uint64_t seed, std::uint64_t bytes) {
  Random random(seed);
  Writer out(bytes + bytes / 16);
  const std::uint64_t entries = std::max<std::uint64_t>(1, bytes / kMeanEntryBytes);
  out.put(R"({"tree":)");
  put_entry(out, random, static_cast<std::uint32_t>(entries - 1), 1);
  out.put(R"(,"username":"tare"})");
  return std::string(out.text());
}

}  // namespace tare::json
