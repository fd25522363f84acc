#include "workloads/packets/capture_file.h"

#include <fmt/core.h>
#include <sys/stat.h>
#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <memory>
#include <new>

#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/function_ref.h"
#include "runtime/base/units.h"

namespace tare::packets {
namespace {

constexpr std::string_view kGzipMagic = "\x1f\x8b";

std::string read_within_limit(const std::string& path, std::size_t limit_bytes) {
  try {
    return read_file(path, limit_bytes);
  } catch (const UsageError& error) {
    struct stat status{};
    const bool too_large = stat(path.c_str(), &status) == 0 &&
                           static_cast<std::uint64_t>(status.st_size) > limit_bytes;
    throw UsageError(error.what(), too_large ? kTakeFewer : kWantedInput);
  }
}

void refuse_compressed(const std::string& path, std::string_view contents) {
  struct Compressor {
    std::string_view magic;
    std::string_view program;
  };
  constexpr std::array<Compressor, 4> kCompressors{{{"\x28\xb5\x2f\xfd", "zstd"},
                                                    {"\x04\x22\x4d\x18", "lz4"},
                                                    {"\xfd\x37zXZ", "xz"},
                                                    {"BZh", "bzip2"}}};
  for (const Compressor& compressor : kCompressors) {
    if (!contents.starts_with(compressor.magic)) continue;
    throw UsageError(fmt::format("{}: the file is compressed with {}", path, compressor.program),
                     fmt::format("unpack it: {} -dc < FILE > unpacked.pcap", compressor.program));
  }
}

// Gives `take` the unpacked bytes, a piece at a time, and returns how many there were.
std::size_t unpack(const std::string& path, std::string_view packed, std::size_t limit_bytes,
                   FunctionRef<void(std::string_view)> take) {
  constexpr int kGzipWindowBits = 16 + MAX_WBITS;
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(packed.data()),
                  .avail_in = static_cast<uInt>(packed.size())};
  if (inflateInit2(&stream, kGzipWindowBits) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> end_stream(&stream, inflateEnd);
  std::string piece(256 * kKiB, '\0');
  for (std::size_t total_bytes = 0;;) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = static_cast<uInt>(piece.size());
    const int status = inflate(&stream, Z_NO_FLUSH);
    const std::size_t piece_bytes = piece.size() - stream.avail_out;
    total_bytes += piece_bytes;
    if (status != Z_OK && status != Z_STREAM_END) {
      throw UsageError(
          fmt::format("{}: its gzip data is {} after {} of the capture", path,
                      status == Z_BUF_ERROR ? "cut short" : "damaged", format_bytes(total_bytes)),
          "to take what is intact: gzip -dc < FILE > unpacked.pcap");
    }
    if (total_bytes > limit_bytes) {
      throw UsageError(
          fmt::format("{}: unpacked, it is over the limit of {}", path, format_bytes(limit_bytes)),
          kTakeFewer);
    }
    take({piece.data(), piece_bytes});
    if (status == Z_OK) continue;
    // Several gzip files may be concatenated. Like gzip, ignore padding after the last.
    if (!packed.substr(packed.size() - stream.avail_in).starts_with(kGzipMagic)) return total_bytes;
    inflateReset(&stream);
  }
}

}  // namespace

std::string read_capture_file(const std::string& path, std::size_t limit_bytes) {
  std::string contents = read_within_limit(path, limit_bytes);
  if (contents.starts_with(kGzipMagic)) {
    // A first pass only counts, so a file that unpacks past the limit takes no memory.
    std::string unpacked;
    unpacked.reserve(unpack(path, contents, limit_bytes, [](std::string_view /*piece*/) {}));
    unpack(path, contents, limit_bytes, [&](std::string_view piece) { unpacked += piece; });
    contents = std::move(unpacked);
  }
  if (contents.empty()) throw UsageError(fmt::format("{}: the file is empty", path), kWantedInput);
  refuse_compressed(path, contents);
  return contents;
}

}  // namespace tare::packets
