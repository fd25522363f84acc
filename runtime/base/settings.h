// The parameters that workloads and plug-ins declare, and the values that `--set` gives them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tare {

struct Parameter {
  std::string name;
  std::string help;
  std::string value;  // The default, as a user would type it.
  std::string smoke;  // The default under `--preset smoke`, if it differs.
  std::string full;   // Likewise under `--preset full`.
  // For a work parameter: a value that times some tens of milliseconds. A sequential run takes it
  // in place of `value`, since many short rounds cancel more noise than a few long ones.
  std::string brief{};
};

// Every getter throws UsageError, naming the parameter and what it takes, for a bad value.
class Settings {
 public:
  Settings() = default;
  explicit Settings(const std::vector<Parameter>& declared);

  // Throws UsageError, listing the declared names, if `name` isn't one.
  void set(std::string_view name, std::string_view value);

  bool has(std::string_view name) const;
  const std::string& text(std::string_view name) const;
  std::uint64_t count(std::string_view name, std::uint64_t least, std::uint64_t most) const;
  std::uint64_t bytes(std::string_view name, std::uint64_t least, std::uint64_t most) const;
  double number(std::string_view name, double least, double most) const;
  // The index of the value in `choices`.
  std::size_t choice(std::string_view name, const std::vector<std::string_view>& choices) const;

 private:
  std::size_t index_of(std::string_view name) const;

  std::vector<std::pair<std::string, std::string>> values_;
};

}  // namespace tare
