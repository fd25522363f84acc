#include "harness/conform/listing.h"

#include <nlohmann/json.hpp>

#include "harness/launch/process.h"

namespace tare::conform {
namespace {

constexpr double kListingTimeoutS = 60;

ListedPlugin read_listed_plugin(const nlohmann::json& json) {
  ListedPlugin plugin{.kind = json.at("kind"),
                      .name = json.at("name"),
                      .promises = json.at("promises"),
                      .bug = json.at("bug"),
                      .caught_by = json.at("caught_by")};
  for (const nlohmann::json& check : json.at("checks")) {
    plugin.checks.push_back({check.at("name"), check.at("promises"), check.at("time_limit_s"),
                             check.at("requirement")});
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
    const nlohmann::json json = nlohmann::json::parse(text);
    if (json.at("format") != "tare-conformance-program" || json.at("version") != 1) {
      return {.fault = "it is no conformance program of this tare's; build it again"};
    }
    Listing listing;
    for (const nlohmann::json& plugin : json.at("plugins")) {
      listing.plugins.push_back(read_listed_plugin(plugin));
    }
    return listing;
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();  // "[json.exception.KIND] CAUSE"
    return {.fault = "bad JSON: " + without_controls(message.substr(message.find(' ') + 1, 300))};
  }
}

Listing ask_for_listing(const std::string& program) {
  const launch::Launch launch{.command = {program, "--describe"}, .timeout_s = kListingTimeoutS};
  const std::string call = shell_line(launch.command);
  const launch::Ending ending = launch::run_process(launch, ScratchFolder());
  if (ending.exit_code != 0) return {.fault = ending.account(call)};
  Listing listing = parse_listing(ending.output);
  if (!listing.fault.empty()) listing.fault = located(call, listing.fault);
  return listing;
}

}  // namespace tare::conform
