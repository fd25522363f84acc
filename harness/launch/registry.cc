#include "harness/launch/registry.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "harness/launch/builder.h"
#include "harness/launch/process.h"
#include "runtime/base/files.h"
#include "runtime/base/paths.h"
#include "runtime/base/units.h"
#include "tare/traits.h"

namespace tare::launch {
namespace {

constexpr double kDescribeTimeoutS = 10;

template <class T>
void add_if_new(std::vector<T>& list, const T& element) {
  if (results::find(list, element.name) == nullptr) list.push_back(element);
}

Strings flagged_folders;  // The folders that --plugins names.

// The folders that an environment variable lists, as PATH does.
Strings search_path(const std::string& variable) {
  const char* value = std::getenv(variable.c_str());
  return pieces_of(value != nullptr ? value : "", ':');
}

BuildFolder read_home() {
  return read_build_folder(Registry::home(),
                           "run tare from where it was built or installed, or by a link to it");
}

}  // namespace

const std::string& Subject::program() const {
  if (has_builder() && built_.empty() && fault_.empty()) {
    try {
      built_ = build_subject(entry_.program, collector());
    } catch (const ProtocolError& error) {
      fault_ = error.what();
    }
  }
  return built_.empty() ? entry_.program : built_;
}

const Description* Subject::description() const {
  const std::string& path = program();
  if (!description_ && fault_.empty() && !folder_.empty() && !path_exists(path)) {
    fault_ = fmt::format("{}: the program is not built; run {}", path, build_command(folder_));
  }
  if (!description_ && fault_.empty()) {
    const Launch launch{.command = {path, "--describe"}, .timeout_s = kDescribeTimeoutS};
    const LaunchResult ended = run_process(launch, ScratchFolder());
    try {
      if (ended.exit_code == 0) {
        description_ = parse_description(ended.output);
      } else {
        fault_ = ended.message(shell_line(launch.command));
      }
    } catch (const ProtocolError& error) {
      fault_ = located(shell_line(launch.command), error.what());
    }
  }
  return description_ ? &*description_ : nullptr;
}

const WorkloadDescription* Subject::workload(std::string_view name) const {
  return description() != nullptr ? results::find(description_->workloads, name) : nullptr;
}

bool Subject::has_sink(std::string_view name) const {
  return name == kNoProbes ||
         (description() != nullptr && results::find(description_->probes, name) != nullptr);
}

Strings Subject::traits_with(const WorkloadDescription& workload) const {
  Strings traits = workload.traits;
  if (description() == nullptr) return traits;
  for (const PluginDescription* plugin : {&description_->tracer, &description_->collector}) {
    for (const std::string& trait : plugin->traits) add_once(traits, trait);
  }
  return traits;
}

void Registry::search_also(const std::string& folder) { add_once(flagged_folders, folder); }

std::string Registry::home() { return folder_of(own_program_path()); }

std::string Registry::helper(const std::string& name) {
  std::string path = path_from(home(), name);
  if (!path_exists(path)) {
    throw UsageError(path + ": there is no such file", "build or install the whole of tare");
  }
  return path;
}

void Registry::adopt_private_packages() {
  const std::string path = path_from(home(), "tare-environment");
  if (!path_exists(path)) return;
  for (const std::string& line : split(read_file(path, kMiB), '\n')) {
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos) continue;
    const std::string variable = line.substr(0, equals);
    Strings folders = search_path(variable);
    add_once(folders, line.substr(equals + 1));
    setenv(variable.c_str(), join(folders, ":").c_str(), 1);
  }
}

Registry Registry::load() {
  std::vector<BuildFolder> folders;
  const auto add_plugins = [&](const std::string& path, const std::string& fix) {
    BuildFolder folder = read_build_folder(path, fix);
    if (folder.path == home() || std::ranges::count(folders, folder.path, &BuildFolder::path) > 0)
      return;
    require_this_version(folder);
    require_built(folder);
    folders.push_back(std::move(folder));
  };
  for (const std::string& path : flagged_folders) {
    add_plugins(path, "--plugins takes the build folder of a project with plug-ins");
  }
  for (const std::string& path : search_path("TARE_PLUGINS")) {
    if (path.empty()) continue;
    add_plugins(path, "TARE_PLUGINS lists folders that hold a manifest, as in PATH");
  }
  if (folders.empty() || has_manifest(home())) folders.push_back(read_home());
  require_distinct_names(folders);

  Registry registry;
  for (BuildFolder& folder : folders) {
    require_fresh(folder);
    registry.add(std::move(folder));
  }
  return registry;
}

Registry Registry::load_from(const std::string& path) {
  BuildFolder folder = read_build_folder(path, "name a build folder, or where tare is installed");
  const bool is_supplement = folder.manifest.is_supplement;
  if (is_supplement) require_this_version(folder);
  require_built(folder);
  Registry registry;
  registry.build_folder_ = folder;
  registry.add(std::move(folder));
  if (is_supplement) registry.add(read_home());
  return registry;
}

void Registry::add(BuildFolder folder) {
  Manifest& manifest = folder.manifest;
  for (SubjectEntry& entry : manifest.subjects) {
    const std::string install = entry.is_builder ? missing_toolchain(entry.program) : "";
    if (install.empty()) {
      subjects_.emplace_back(std::move(entry), folder.path, manifest.shapes);
    } else {
      manifest.unavailable.push_back({"collector", entry.collector, install, false});
    }
  }
  for (ConformanceProgram& entry : manifest.conformance) {
    if (find_conformance(entry.kind, entry.name) == nullptr)
      conformance_.push_back(std::move(entry));
  }
  for (Unavailable& peer : manifest.unavailable) {
    if (find_unavailable(peer.kind, peer.name) == nullptr) unavailable_.push_back(std::move(peer));
  }
  // What one folder lacks, another may have.
  std::erase_if(unavailable_, [&](const Unavailable& peer) {
    return (peer.kind == "tracer" && contains(tracers(), peer.name)) ||
           (peer.kind == "collector" && contains(collectors(), peer.name));
  });
}

Strings Registry::tracers() const {
  Strings names;
  for (const Subject& subject : subjects_) add_once(names, subject.tracer());
  return names;
}

Strings Registry::collectors() const {
  Strings names;
  for (const Subject& subject : subjects_) add_once(names, subject.collector());
  return names;
}

bool Registry::is_foreign(std::string_view collector) const {
  return std::any_of(subjects_.begin(), subjects_.end(), [&](const Subject& subject) {
    return subject.collector() == collector && subject.has_builder();
  });
}

Inventory Registry::inventory() const {
  Inventory all;
  for (const Subject& subject : subjects_) {
    const Description* description = subject.description();
    if (description == nullptr) {
      all.faults.push_back(subject.fault());
      continue;
    }
    add_if_new(all.tracers, description->tracer);
    add_if_new(all.collectors, description->collector);
    for (const auto& sink : description->probes) add_if_new(all.probes, sink);
    for (const auto& workload : description->workloads) add_if_new(all.workloads, workload);
  }
  return all;
}

const WorkloadDescription* Registry::find_workload(std::string_view name) const {
  for (const Subject& subject : subjects_) {
    if (const WorkloadDescription* workload = subject.workload(name)) return workload;
  }
  return nullptr;
}

const Unavailable* Registry::find_unavailable(std::string_view kind, std::string_view name) const {
  for (const Unavailable& peer : unavailable_) {
    if (peer.kind == kind && peer.name == name) return &peer;
  }
  return nullptr;
}

const ConformanceProgram* Registry::find_conformance(std::string_view kind,
                                                     std::string_view name) const {
  for (const ConformanceProgram& entry : conformance_) {
    if (entry.kind == kind && entry.name == name) return &entry;
  }
  return nullptr;
}

const Subject* Registry::find_subject(std::string_view tracer, std::string_view collector,
                                      std::string_view workload, std::string_view sink,
                                      const Strings& shapes) const {
  const auto fit_of = [&](const Subject& subject) {
    const auto is_added = [&](const auto& shape) {
      return contains(subject.added_shapes(), shape);
    };
    return std::tuple(subject.workload(workload) != nullptr, subject.has_sink(sink),
                      std::count_if(shapes.begin(), shapes.end(), is_added));
  };
  const Subject* best = nullptr;
  for (const Subject& subject : subjects_) {
    if (subject.tracer() != tracer || subject.collector() != collector) continue;
    if (best == nullptr || fit_of(subject) > fit_of(*best)) best = &subject;
  }
  return best;
}

}  // namespace tare::launch
