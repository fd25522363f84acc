// The output folder, which tare shares with its user. A list in the folder names the files that the
// last report wrote, so that the next one can remove those, and only those.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tare::reports {

class Folder {
 public:
  // Makes the folder if need be. Everything here throws UsageError if it can't be written.
  explicit Folder(std::string dir);

  std::string path(std::string_view file) const;

  // A file name without its extension, made of safe characters from `wish`, and not yet given out
  // for `subfolder`.
  std::string new_stem(const std::string& subfolder, std::string_view wish);

  // Lists "SUBFOLDER/STEM.EXTENSION" as tare's and removes any old version, for the caller to
  // write.
  void claim(const std::string& file);
  void write(const std::string& file, std::string_view contents);

  // Removes the earlier report's files that this one hasn't claimed.
  void remove_stale();

 private:
  void save_list() const;

  std::string dir_;
  std::vector<std::string> stems_;
  std::vector<std::string> claimed_;
  std::vector<std::string> stale_;
};

}  // namespace tare::reports
