#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace tare {

// A wrong call or unreadable input: the user can mend it. Programs print it and exit 2.
class UsageError : public std::runtime_error {
 public:
  // `cause` names the file, the place and what is wrong; `fix` is something to do or type.
  explicit UsageError(const std::string& cause, std::string fix = {})
      : std::runtime_error(cause), fix_(std::move(fix)) {}

  const std::string& fix() const noexcept { return fix_; }

 private:
  std::string fix_;
};

}  // namespace tare
