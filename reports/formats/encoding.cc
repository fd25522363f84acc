#include "reports/formats/encoding.h"

#include <fmt/core.h>
#include <unicode/ucnv.h>

#include <string>

#include "runtime/base/errors.h"

namespace tare {

std::string_view require_utf8(std::string_view text, std::string_view origin) {
  const std::string start(text.substr(0, 8));
  std::int32_t mark_bytes = 0;
  UErrorCode status = U_ZERO_ERROR;
  const char* name = ucnv_detectUnicodeSignature(
      start.data(), static_cast<std::int32_t>(start.size()), &mark_bytes, &status);
  if (name == nullptr || name == std::string_view("UTF-8")) return text.substr(mark_bytes);
  // Six letters leave out the byte order of "UTF-16LE".
  throw UsageError(located(origin, fmt::format("the file is {:.6}", name)), "save it as UTF-8");
}

}  // namespace tare
