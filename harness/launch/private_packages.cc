#include "harness/launch/private_packages.h"

#include <cstdlib>
#include <string>

#include "runtime/base/files.h"
#include "runtime/base/paths.h"
#include "runtime/base/strings.h"
#include "runtime/base/units.h"

namespace tare::launch {

void adopt_private_packages() {
  const std::string path = path_from(folder_of(own_program_path()), "tare-environment");
  if (!path_exists(path)) return;
  for (const std::string& line : split(read_file(path, kMiB), '\n')) {
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos) continue;
    const std::string variable = line.substr(0, equals);
    const char* present = std::getenv(variable.c_str());
    Strings folders = pieces_of(present != nullptr ? present : "", ':');
    add_once(folders, line.substr(equals + 1));
    setenv(variable.c_str(), join(folders, ":").c_str(), 1);
  }
}

}  // namespace tare::launch
