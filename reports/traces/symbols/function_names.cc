#include "reports/traces/symbols/function_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "reports/traces/symbols/symbol_file.h"
#include "runtime/base/errors.h"
#include "runtime/base/paths.h"
#include "tracers/compact/site.h"
#include "tracers/functions/names.h"
#include "tracers/functions/stored_form.h"

namespace tare::symbols {
namespace {

constexpr std::string_view kSystemDebugFolder = "/usr/lib/debug";

struct TracedObject {
  Strings paths;  // Several if it was loaded by a relative name, and the working folder changed.
  std::string build_id;
  Functions functions;
  std::vector<std::pair<std::uint32_t, std::uint64_t>> sources;  // Each index, and its address.

  std::string name() const {
    return paths.empty() ? "(unknown object)" : paths[0].substr(paths[0].rfind('/') + 1);
  }
};

std::optional<std::uint64_t> address_of(const compact::Source& source) {
  const std::string_view text = source.format;
  if (!source.file.empty() || !text.starts_with(functions::kAddressPrefix) ||
      (source.name != compact::kScopeEntryName && source.name != compact::kScopeReturnName)) {
    return std::nullopt;
  }
  std::uint64_t address = 0;
  const char* const end = text.data() + text.size();
  const auto read = std::from_chars(&text[0] + functions::kAddressPrefix.size(), end, address, 16);
  return read.ec == std::errc{} && read.ptr == end ? std::optional(address) : std::nullopt;
}

std::map<std::uint32_t, TracedObject> objects_in(const compact::Reader& reader) {
  std::map<std::uint32_t, TracedObject> objects;
  for (const compact::Source& source : reader.sources()) {
    if (source.name == functions::kObjectName) {
      objects[source.line].paths.push_back(source.file);
      objects[source.line].build_id = source.format;
    } else if (const std::optional<std::uint64_t> address = address_of(source)) {
      objects[source.line].functions[*address];
      objects[source.line].sources.emplace_back(source.index, *address);
    }
  }
  return objects;
}

Strings candidates_for(const TracedObject& object, Strings folders) {
  Strings paths = object.paths;
  const std::string& id = object.build_id;
  // With no build ID, nothing would show that some other file is the right one.
  if (id.size() < 3 || id.find_first_not_of("0123456789abcdef") != std::string::npos) return paths;
  for (const std::string& path : object.paths) paths.push_back(path + ".debug");
  folders.emplace_back(kSystemDebugFolder);
  for (const std::string& folder : folders) {
    for (const std::string& name :
         {fmt::format(".build-id/{}/{}", id.substr(0, 2), id.substr(2)), object.name()}) {
      paths.push_back(fmt::format("{}/{}", folder, name));
      paths.push_back(fmt::format("{}/{}.debug", folder, name));
    }
  }
  return paths;
}

// Fills in the object's functions. Returns a notice, or nothing if all is well.
std::string find_symbols(TracedObject& object, const Strings& folders) {
  const auto count_without = [&](std::string Function::* part) {
    return std::ranges::count_if(object.functions,
                                 [&](const auto& entry) { return (entry.second.*part).empty(); });
  };
  bool is_found = false;
  std::string other_build;
  for (const std::string& path : candidates_for(object, folders)) {
    const SymbolFile file(path);
    if (!file.is_open()) continue;
    if (file.build_id() != object.build_id) {
      if (other_build.empty()) other_build = path;
      continue;
    }
    is_found = true;
    file.describe(object.functions);
    if (count_without(&Function::symbol) == 0 && count_without(&Function::file) == 0) break;
  }
  const std::string path = object.paths.empty() ? object.name() : object.paths[0];
  const auto unnamed = count_without(&Function::symbol);
  if (unnamed == 0) {
    if (!object.build_id.empty()) return {};
    return path +
           " has no build ID, so its names are wrong if it has been rebuilt since: link it "
           "with -Wl,--build-id";
  }
  const std::string cause = is_found              ? "it is stripped"
                            : other_build.empty() ? "it cannot be read"
                                                  : other_build + " is another build";
  return fmt::format(
      "{} function(s) of {} are named by their offsets, as {}{}", unnamed, path, cause,
      object.build_id.empty()
          ? ""
          : ": name a folder that has its symbols, with the build ID " + object.build_id);
}

}  // namespace

Strings name_functions(compact::Reader& reader, const Strings& folders) {
  if (reader.info().layout != compact::Layout::kCalls) return {};
  for (const std::string& folder : folders) {
    if (is_folder(folder)) continue;
    throw UsageError(folder + ": cannot look for symbols there, as it is not a folder",
                     "give the folder that holds the program or its .debug file");
  }
  Strings notices;
  for (auto& [key, object] : objects_in(reader)) {
    if (object.functions.empty()) continue;
    const std::string notice = find_symbols(object, folders);
    if (!notice.empty()) notices.push_back(without_controls(notice));
    for (const auto& [index, address] : object.sources) {
      const Function& function = object.functions[address];
      reader.rename_source(index,
                           function.symbol.empty() ? fmt::format("{}+{:#x}", object.name(), address)
                                                   : functions::demangled(function.symbol),
                           function.file.empty() ? object.name() : function.file, function.line);
    }
  }
  return notices;
}

}  // namespace tare::symbols
