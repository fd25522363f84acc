// The error that a user can put right, and the wordings that many such errors share.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tare {

// A wrong call or unreadable input. Programs print it and exit 2.
class UsageError : public std::runtime_error {
 public:
  // `cause` names the file, the place and what is wrong; `fix` is something to do or type.
  explicit UsageError(const std::string& cause, std::string fix = {})
      : std::runtime_error(cause), fix_(std::move(fix)) {}

  const std::string& fix() const noexcept { return fix_; }

 private:
  std::string fix_;
};

// "ORIGIN: CAUSE", or just the cause if `origin` is empty.
std::string located(std::string_view origin, std::string_view cause);

// The names in `valid`, each once, starting with the one that `name` most likely meant.
std::vector<std::string> nearest_names(std::string_view name,
                                       const std::vector<std::string>& valid);

enum class Suggest { kAll, kNearestFew };

// "ORIGIN: there is no KIND 'NAME'". The fix lists the valid names, nearest first.
UsageError unknown_name(std::string_view origin, std::string_view kind, std::string_view name,
                        const std::vector<std::string>& valid, Suggest suggest = Suggest::kAll);

}  // namespace tare
