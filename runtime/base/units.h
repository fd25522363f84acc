// Quantities as users type them. No locale changes how they are read or written.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tare {

inline constexpr std::uint64_t kKiB = 1024;
inline constexpr std::uint64_t kMiB = 1024 * kKiB;
inline constexpr std::uint64_t kGiB = 1024 * kMiB;

// A finite number that isn't negative: "2.5", "1e6".
std::optional<double> parse_number(std::string_view text);

// A whole number, perhaps with a decimal multiplier: "300", "100k", "1.5M", "1e6".
std::optional<std::uint64_t> parse_count(std::string_view text);

// "4096", "64MiB", "1.5 GiB". KiB, MiB, GiB and TiB are powers of 1024, as are the bare K, M, G
// and T of the JVM and LTTng; kB, MB, GB and TB are powers of 1000. Case doesn't matter.
std::optional<std::uint64_t> parse_bytes(std::string_view text);

// "512 B", "1.5 MiB": at most four significant digits.
std::string format_bytes(std::uint64_t bytes);

}  // namespace tare
