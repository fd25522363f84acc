#include "harness/gate/calibration/recording.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/formats/json_reader.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/paths.h"
#include "runtime/base/units.h"

namespace tare::gate {
namespace {

constexpr JsonFormat kRecordingFormat{"tare-calibration-pairs", 1, "a calibration's recording",
                                      "name a pairs.json as `tare calibrate --out DIR` wrote it"};
constexpr std::size_t kLargestRecordingBytes = 64 * kMiB;
constexpr std::size_t kRecordingDepthLimit = 6;
constexpr std::size_t kNumbersInPair = 1 + 2 * kRecordedMetrics.size();
constexpr double kLargestRecordedNumber = 1e18;

double recorded_number(const JsonNode& node) {
  const double number = node.json().is_number() ? node.number() : -1;
  node.require(number >= 0 && number <= kLargestRecordedNumber, "a number from 0 to 1e18");
  return number;
}

RecordedPair recorded_pair(const JsonNode& node) {
  const std::vector<JsonNode> numbers = node.elements();
  if (numbers.size() != kNumbersInPair)
    node.fail(fmt::format("expected {} numbers", kNumbersInPair));
  RecordedPair pair{.seconds = recorded_number(numbers[0])};
  std::size_t next = 1;
  for (auto& side : pair.figures) {
    for (std::optional<double>& figure : side) {
      if (const JsonNode& number = numbers[next++]; !number.is_null())
        figure = recorded_number(number);
    }
    if (!side.front()) node.fail("expected a pair with a wall time on each side");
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

// Writes one pair on each line: its seconds, OLD's figures, then NEW's.
std::string recording_json(const Recording& recording) {
  Strings streams;
  for (const Stream& stream : recording.streams) {
    Strings lines;
    for (const RecordedPair& pair : stream.pairs) {
      Json numbers = std::vector{pair.seconds};
      for (const auto& side : pair.figures) {
        for (const auto& figure : side) numbers.push_back(figure);
      }
      lines.push_back("\n   " + numbers.dump());
    }
    streams.push_back(fmt::format("\n  {{\"slowdown_percent\": {}, \"pairs\": [{}]}}",
                                  stream.slowdown_percent, join(lines, ",")));
  }
  return fmt::format(
      "{{\"format\": \"{}\", \"version\": {},\n \"benchmark\": {}, \"machine\": {},\n"
      " \"loaded\": {}, \"start_up_s\": {},{}\n \"streams\": [{}]}}\n",
      kRecordingFormat.name, kRecordingFormat.version, Json(recording.benchmark).dump(),
      Json(recording.machine).dump(), recording.is_loaded, recording.start_up_s,
      recording.long_pair_s > 0 ? fmt::format(" \"long_pair_s\": {},", recording.long_pair_s) : "",
      join(streams, ","));
}

Recording parse_recording(std::string_view text, const std::string& origin) {
  const Json document = parse_json(text, origin, kRecordingDepthLimit);
  const JsonNode root(document, origin);
  root.require_format(kRecordingFormat);
  root["loaded"].require(!root["loaded"].is_null(), "true or false");
  Recording recording{.benchmark = root["benchmark"].text(),
                      .machine = root["machine"].text(),
                      .is_loaded = root["loaded"].flag_or(false),
                      .start_up_s = recorded_number(root["start_up_s"])};
  if (recording.benchmark.empty()) root["benchmark"].fail("expected a name");
  if (!root["long_pair_s"].is_null()) recording.long_pair_s = recorded_number(root["long_pair_s"]);
  for (const JsonNode& node : root["streams"].required_array().elements()) {
    Stream& stream = stream_for(recording, recorded_number(node["slowdown_percent"]));
    for (const JsonNode& pair : node["pairs"].required_array().elements())
      stream.pairs.push_back(recorded_pair(pair));
  }
  return recording;
}

Recording read_recording(const std::string& path) {
  const std::string file = is_folder(path) ? path_from(path, kRecordingName) : path;
  return parse_recording(read_file(file, kLargestRecordingBytes), file);
}

}  // namespace tare::gate
