#include "harness/conform/listing.h"

#include "harness/launch/process.h"
#include "reports/formats/json_reader.h"
#include "runtime/base/errors.h"
#include "runtime/base/strings.h"

namespace tare::conform {
namespace {

constexpr double kListingTimeoutS = 60;

ListedPlugin read_listed_plugin(const JsonNode& node) {
  ListedPlugin plugin{.kind = node["kind"].text(),
                      .name = node["name"].text(),
                      .promises = node["promises"].required_array().texts(),
                      .bug = node["bug"].text(),
                      .caught_by = node["caught_by"].required_array().texts()};
  for (const JsonNode& check : node["checks"].required_array().elements()) {
    plugin.checks.push_back({check["name"].text(), check["promises"].required_array().texts(),
                             check["time_limit_s"].number(), check["requirement"].text()});
  }
  return plugin;
}

}  // namespace

const ListedPlugin* Listing::find(std::string_view kind, std::string_view name) const {
  for (const ListedPlugin& plugin : plugins) {
    if (plugin.kind == kind && plugin.name == name) return &plugin;
  }
  return nullptr;
}

Listing parse_listing(std::string_view text) {
  try {
    const Json json = parse_json(text);
    const JsonNode root(json);
    root.require_format({"tare-conformance-program", 1, "a conformance program's listing"});
    return {.plugins = root["plugins"].required_array().elements(read_listed_plugin)};
  } catch (const UsageError& error) {
    return {.fault = "bad JSON: " + without_controls(error.what())};
  }
}

Listing ask_for_listing(const std::string& program) {
  const launch::Launch launch{.command = {program, "--describe"}, .timeout_s = kListingTimeoutS};
  const std::string call = shell_line(launch.command);
  const launch::LaunchResult ended = launch::run_process(launch, ScratchFolder());
  if (ended.exit_code != 0) return {.fault = ended.message(call)};
  Listing listing = parse_listing(ended.output);
  if (!listing.fault.empty()) listing.fault = located(call, listing.fault);
  return listing;
}

}  // namespace tare::conform
