// The subjects that the manifests list, and what they say of themselves.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/launch/build_folder.h"
#include "harness/launch/protocol.h"
#include "runtime/base/errors.h"
#include "runtime/base/strings.h"
#include "tare/traits.h"

namespace tare::launch {

// A subject is asked for its description only when that is needed, so a broken subject fails only
// its own cells.
class Subject {
 public:
  explicit Subject(SubjectEntry entry, std::string folder = {}, Strings shapes = {})
      : entry_(std::move(entry)), folder_(std::move(folder)), shapes_(std::move(shapes)) {}
  // For a subject that tare describes itself.
  Subject(SubjectEntry entry, Description description)
      : entry_(std::move(entry)), description_(std::move(description)) {}

  const std::string& tracer() const { return entry_.tracer; }
  const std::string& collector() const { return entry_.collector; }
  // The absolute path of the folder whose manifest lists it.
  const std::string& folder() const { return folder_; }
  const Strings& added_shapes() const { return shapes_; }
  bool has_builder() const { return entry_.is_builder; }
  // The program's path. It is built first if it has a builder; if that fails, the builder's path.
  const std::string& program() const;

  // Null if the program would not give one; then fault() says why.
  const Description* description() const;
  const std::string& fault() const { return fault_; }
  const WorkloadDescription* workload(std::string_view name) const;
  bool has_sink(std::string_view name) const;
  // The traits of a cell that runs the workload here: its own, the tracer's and the collector's.
  Strings traits_with(const WorkloadDescription& workload) const;

 private:
  SubjectEntry entry_;
  std::string folder_;
  Strings shapes_;
  mutable std::optional<Description> description_;
  mutable std::string built_;
  mutable std::string fault_;
};

// Everything that the subjects offer, each name once.
struct Inventory {
  std::vector<PluginDescription> tracers;
  std::vector<PluginDescription> collectors;
  std::vector<PluginDescription> probes;
  std::vector<WorkloadDescription> workloads;
  Strings faults;  // Of the subjects that gave no description.
};

class Registry {
 public:
  // Reads the manifests in the folders of TARE_PLUGINS, then the one beside this program. Throws
  // UsageError, also for a folder that is unbuilt or stale, or that brings a name already taken.
  static Registry load();
  // Reads one build folder or install prefix, however old, and no plug-ins from elsewhere. If it
  // holds only an outside project's part, the subjects beside this program follow its own.
  static Registry load_from(const std::string& path);
  // The folder of this program, its manifest and its helpers, whether built or installed.
  static std::string home();
  // The path of a program in that folder. Throws UsageError if it is missing.
  static std::string helper(const std::string& name);
  // Where ci/build had to unpack packages privately, it leaves `tare-environment` in that folder.
  // Each line is VARIABLE=FOLDER, and this appends the folder to that search path.
  static void adopt_private_packages();
  // For --plugins: from now on, load() reads this folder before those of TARE_PLUGINS.
  static void search_also(const std::string& folder);

  // The folder that load_from() read.
  const BuildFolder& build_folder() const { return build_folder_; }
  const std::vector<Subject>& subjects() const { return subjects_; }
  const std::vector<Unavailable>& unavailable() const { return unavailable_; }
  const std::vector<ConformanceProgram>& conformance() const { return conformance_; }
  Strings tracers() const;
  Strings collectors() const;
  Inventory inventory() const;
  // Whether the collector's subject is no C++ program, and so can't be paired with other plug-ins.
  bool is_foreign(std::string_view collector) const;

  // Each gives the first that fits, or null.
  const WorkloadDescription* find_workload(std::string_view name) const;
  const Unavailable* find_unavailable(std::string_view kind, std::string_view name) const;
  const ConformanceProgram* find_conformance(std::string_view kind, std::string_view name) const;
  // Several folders may have the pair. Failing one with all that is asked for, this gives the
  // nearest: the workload counts most, then the sink, then the added shapes.
  const Subject* find_subject(std::string_view tracer, std::string_view collector,
                              std::string_view workload, std::string_view sink = kNoProbes,
                              const Strings& shapes = {}) const;

 private:
  void add(BuildFolder folder);

  BuildFolder build_folder_;
  std::vector<Subject> subjects_;
  std::vector<ConformanceProgram> conformance_;
  std::vector<Unavailable> unavailable_;
};

template <class T>
Strings names_of(const std::vector<T>& list) {
  Strings names;
  for (const T& element : list) add_once(names, element.name);
  return names;
}

}  // namespace tare::launch
