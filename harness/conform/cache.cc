#include "harness/conform/cache.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "harness/machine/machine.h"
#include "runtime/base/cpu_list.h"
#include "runtime/base/files.h"
#include "runtime/base/process.h"
#include "runtime/base/units.h"

namespace tare::conform {
namespace {

// One file for each program's path, so rebuilds don't make the cache grow. Throws UsageError.
std::string cache_path(const std::string& program) {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  const bool has_cache = cache != nullptr && *cache == '/';
  if (!has_cache && (home == nullptr || *home != '/')) throw UsageError("there is no cache");
  return fmt::format("{}/tare/conformance/{:016x}.json",
                     has_cache ? cache : std::string(home) + "/.cache",
                     launch::digest_of_text(program));
}

// A plug-in or its library may read any variable, so all of them count, except those that a shell
// changes by itself.
Strings environment_of_checks() {
  Strings variables = own_environment();
  std::erase_if(variables, [](const std::string& variable) {
    return contains({"_", "PWD", "OLDPWD", "SHLVL"}, variable.substr(0, variable.find('=')));
  });
  std::ranges::sort(variables);
  return variables;
}

// Uses ctime, because `cp -p` and `touch` can set mtime back.
bool has_changed_since(const std::string& path, std::uint64_t since_ns) {
  const auto is_later = [&](const struct stat& status) {
    return static_cast<std::uint64_t>(status.st_ctim.tv_sec) * kNsPerSecond +
               static_cast<std::uint64_t>(status.st_ctim.tv_nsec) >=
           since_ns;
  };
  struct stat status{};
  return (lstat(path.c_str(), &status) == 0 && is_later(status)) ||
         (stat(path.c_str(), &status) == 0 && is_later(status));
}

}  // namespace

PassCache::PassCache(const std::vector<PlannedCheck>& plan, const Options& options)
    : options_(options) {
  for (const PlannedCheck& planned : plan) {
    if (planned.program.empty() || records_.contains(planned.program)) continue;
    read(planned.program, records_[planned.program]);
  }
}

// Throws UsageError. The environment may hold secrets, so only its digest is stored.
std::string PassCache::key_of(const Strings& paths) const {
  const std::string conditions = fmt::format(
      "{} {} user={} cpus={} seed={} limit={} {}",
      read_file("/proc/sys/kernel/random/boot_id", kMiB), read_file("/proc/self/limits", kMiB),
      geteuid(), format_cpu_list(machine::usable_cpus(options_.cpus)), options_.seed,
      options_.time_limit_s.value_or(0), join(environment_of_checks(), "\n"));
  return fmt::format("{:016x} {:016x}", launch::digest_of_text(conditions),
                     launch::digest_of_paths(paths));
}

// The file is in the format of results. Its `command` has the key, and then a line for each path.
void PassCache::read(const std::string& program, Record& record) const {
  // The loader reads these two files too, but its log doesn't name them.
  record.paths = {program, "/etc/ld.so.cache", "/etc/ld.so.preload"};
  try {
    results::Results kept = results::read(cache_path(program));
    const Strings lines = split(kept.command, '\n');
    const Strings paths(lines.begin() + 1, lines.end());
    if (lines.front() != key_of(paths)) return;
    record.paths = paths;
    record.passes = std::move(kept.conformance);
  } catch (const UsageError&) {
    return;  // The checks will be run.
  }
}

void PassCache::write(const std::string& program, Record& record) const {
  for (const std::string& path : record.log.paths()) add_once(record.paths, path);
  try {
    results::Results kept;
    kept.command = key_of(record.paths) + "\n" + join(record.paths, "\n");
    kept.conformance = record.passes;
    // The digests are taken after the checks, so they only count if no file has changed since the
    // checks began.
    const auto changed = [&](const auto& path) { return has_changed_since(path, start_ns_); };
    if (std::ranges::any_of(record.paths, changed)) return;
    make_folders(folder_of(cache_path(program)));
    results::write(kept, cache_path(program));
  } catch (const UsageError&) {
    return;  // The checks will be run again next time.
  }
}

void PassCache::recall(std::vector<PlannedCheck>& plan) const {
  for (PlannedCheck& planned : plan) {
    if (planned.program.empty()) continue;
    for (const results::ConformanceCheck& kept : records_.at(planned.program).passes) {
      if (kept.kind == planned.check.kind && kept.plugin == planned.check.plugin &&
          kept.name == planned.check.name) {
        planned = {kept};
        break;
      }
    }
  }
}

Strings PassCache::watching(const Strings& command) const {
  return records_.at(command.front()).log.watching(command);
}

void PassCache::remember(const std::vector<PlannedCheck>& plan) {
  for (auto& [program, record] : records_) {
    const std::size_t before = record.passes.size();
    for (const PlannedCheck& planned : plan) {
      if (planned.program == program && planned.check.result == results::CheckResult::kPass) {
        record.passes.push_back(planned.check);
      }
    }
    if (record.passes.size() > before) write(program, record);
  }
}

void PassCache::forget_failed(const std::vector<PlannedCheck>& plan) {
  try {
    for (const PlannedCheck& planned : plan) {
      if (planned.check.breaks_promise()) unlink(cache_path(planned.program).c_str());
    }
  } catch (const UsageError&) {
    return;  // There is no cache.
  }
}

}  // namespace tare::conform
