#include "harness/gate/calibration/recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/paths.h"
#include "runtime/base/units.h"

namespace tare::gate {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kRecordingFormat = "tare-calibration-pairs";
constexpr int kRecordingVersion = 1;
constexpr std::size_t kLargestRecordingBytes = 64 * kMiB;
constexpr int kDeepestRecording = 6;
constexpr std::size_t kNumbersInPair = 1 + 2 * kRecordedMetrics.size();
constexpr double kLargestRecordedNumber = 1e18;

// A value, and its place in the file.
struct Place {
  const Json& value;
  std::string path;

  [[noreturn]] void refuse(std::string_view wanted) const {
    throw UsageError(fmt::format("{} should be {}", path, wanted),
                     "name a pairs.json as `tare calibrate --out DIR` wrote it");
  }
  Place at(const char* key) const {
    static const Json kAbsent;
    const std::string inner = fmt::format("{}{}{}", path, path.ends_with(':') ? " " : ".", key);
    return {value.is_object() && value.contains(key) ? value[key] : kAbsent, inner};
  }
  Place item(std::size_t index) const { return {value[index], fmt::format("{}[{}]", path, index)}; }
  std::size_t size() const {
    if (!value.is_array()) refuse("a list");
    return value.size();
  }
  double number() const {
    if (!value.is_number() || value < 0 || value > kLargestRecordedNumber) {
      refuse("a number from 0 to 1e18");
    }
    return value.get<double>();
  }
  std::string text() const {
    if (!value.is_string()) refuse("text");
    return value.get<std::string>();
  }
};

RecordedPair pair_at(const Place& place) {
  if (place.size() != kNumbersInPair) place.refuse(fmt::format("{} numbers", kNumbersInPair));
  RecordedPair pair{.seconds = place.item(0).number()};
  std::size_t next = 1;
  for (auto& side : pair.figures) {
    for (std::optional<double>& figure : side) {
      if (const Place number = place.item(next++); !number.value.is_null())
        figure = number.number();
    }
    if (!side.front()) place.refuse("a pair with a wall time on each side");
  }
  return pair;
}

Stream& stream_for(Recording& recording, double slowdown_percent) {
  const auto found =
      std::ranges::find(recording.streams, slowdown_percent, &Stream::slowdown_percent);
  return found != recording.streams.end()
             ? *found
             : recording.streams.emplace_back(Stream{slowdown_percent});
}

std::string quoted_json(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

const Stream* Recording::stream(double slowdown_percent) const {
  const auto found = std::ranges::find(streams, slowdown_percent, &Stream::slowdown_percent);
  return found != streams.end() ? &*found : nullptr;
}

void append(Recording& recording, const Recording& more, const std::string& origin) {
  if (recording.benchmark.empty()) recording = {more.benchmark, more.machine, more.is_loaded};
  const auto describe = [](const Recording& one) {
    return fmt::format("{} on {}, {}", one.benchmark, one.machine,
                       one.is_loaded ? "loaded" : "idle");
  };
  if (describe(recording) != describe(more)) {
    throw UsageError(fmt::format("{} is of {}, but the pairs before it are of {}", origin,
                                 describe(more), describe(recording)),
                     "calibrate each by itself");
  }
  recording.start_up_s = std::max(recording.start_up_s, more.start_up_s);
  recording.long_pair_s = std::max(recording.long_pair_s, more.long_pair_s);
  for (const Stream& stream : more.streams) {
    std::vector<RecordedPair>& pairs = stream_for(recording, stream.slowdown_percent).pairs;
    if (!stream.pairs.empty() && std::ranges::count(pairs, stream.pairs.front()) != 0) {
      throw UsageError(origin + " repeats pairs that came before it", "name each recording once");
    }
    pairs.insert(pairs.end(), stream.pairs.begin(), stream.pairs.end());
  }
}

// A pair to a line: its seconds, OLD's figures, then NEW's.
std::string recording_json(const Recording& recording) {
  Strings streams;
  for (const Stream& stream : recording.streams) {
    Strings lines;
    for (const RecordedPair& pair : stream.pairs) {
      Json numbers = Json::array({pair.seconds});
      for (const auto& side : pair.figures) {
        for (const auto& figure : side) numbers.push_back(figure ? Json(*figure) : Json());
      }
      lines.push_back("\n   " + numbers.dump());
    }
    streams.push_back(fmt::format("\n  {{\"slowdown_percent\": {}, \"pairs\": [{}]}}",
                                  stream.slowdown_percent, join(lines, ",")));
  }
  return fmt::format(
      "{{\"format\": \"{}\", \"version\": {},\n \"benchmark\": {}, \"machine\": {},\n"
      " \"loaded\": {}, \"start_up_s\": {},{}\n \"streams\": [{}]}}\n",
      kRecordingFormat, kRecordingVersion, quoted_json(recording.benchmark),
      quoted_json(recording.machine), recording.is_loaded, recording.start_up_s,
      recording.long_pair_s > 0 ? fmt::format(" \"long_pair_s\": {},", recording.long_pair_s) : "",
      join(streams, ","));
}

Recording parse_recording(std::string_view text, const std::string& origin) {
  Json document;
  try {
    document = Json::parse(without_bom(text), [&](int depth, Json::parse_event_t, Json&) {
      if (depth > kDeepestRecording)
        throw UsageError(origin + ": it nests deeper than a recording");
      return true;
    });
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();  // After "[json.exception.KIND.ID] ".
    throw UsageError(fmt::format("{}: {}", origin, cause.substr(cause.find(' ') + 1)));
  }
  const Place top{document, origin + ":"};
  if (top.at("format").value != kRecordingFormat) {
    top.at("format").refuse(quoted_json(kRecordingFormat));
  }
  if (top.at("version").value != kRecordingVersion) {
    top.at("version").refuse(fmt::format("{}, the one that this tare reads", kRecordingVersion));
  }
  if (!top.at("loaded").value.is_boolean()) top.at("loaded").refuse("true or false");
  Recording recording{.benchmark = top.at("benchmark").text(),
                      .machine = top.at("machine").text(),
                      .is_loaded = top.at("loaded").value.get<bool>(),
                      .start_up_s = top.at("start_up_s").number()};
  if (recording.benchmark.empty()) top.at("benchmark").refuse("a name");
  if (const Place long_pair = top.at("long_pair_s"); !long_pair.value.is_null()) {
    recording.long_pair_s = long_pair.number();
  }
  const Place streams = top.at("streams");
  for (std::size_t index = 0; index < streams.size(); ++index) {
    Stream& stream = stream_for(recording, streams.item(index).at("slowdown_percent").number());
    const Place pairs = streams.item(index).at("pairs");
    for (std::size_t at = 0; at < pairs.size(); ++at)
      stream.pairs.push_back(pair_at(pairs.item(at)));
  }
  return recording;
}

Recording read_recording(const std::string& path) {
  const std::string file = is_folder(path) ? path_from(path, kRecordingName) : path;
  return parse_recording(read_file(file, kLargestRecordingBytes), file);
}

}  // namespace tare::gate
