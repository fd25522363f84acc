#include "tracers/compact/reader/decompress.h"

#include <fmt/core.h>
#include <zstd.h>

#include <algorithm>
#include <memory>

#include "tracers/compact/format.h"
#include "tracers/compact/reader/trace_index.h"

namespace tare::compact {
namespace {

constexpr std::size_t kMostContentBytes = 8 + kBlocksPerFrame * kPageBytes;

bool has_label_at(const TraceFile& file, std::uint64_t offset) {
  FileHeader label;
  file.read(offset, &label, sizeof label);
  return label.magic == kFileMagic && label.kind == FileKind::kCompressedDump &&
         is_known_version(label.version);
}

}  // namespace

std::vector<std::string> decompress(TraceFile& file) {
  const std::uint64_t size = file.size();
  if (size < sizeof(FileHeader)) return {};
  const bool ends_well = size > sizeof(FileHeader) && has_label_at(file, size - sizeof(FileHeader));
  if (!has_label_at(file, 0) && (!ends_well || read_header(file, 0))) return {};

  const FileMapping mapping(file, size);
  const std::string_view bytes(static_cast<const char*>(mapping.data()),
                               size - (ends_well ? sizeof(FileHeader) : 0));
  TraceFile plain = TraceFile::temporary(file.name());
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  std::vector<std::byte> content(kMostContentBytes);
  std::vector<std::string> damage;
  std::uint64_t blocks = 0;
  std::size_t last_end = sizeof(FileHeader);  // Where the last intact frame ends.
  const auto note_gap = [&](std::size_t end) {
    if (end <= last_end || !damage.empty()) return;
    damage.push_back(fmt::format(
        "bytes {} to {} cannot be decompressed; other positions count decompressed bytes", last_end,
        end - 1));
  };
  constexpr std::string_view kFrameMagic = "\x28\xb5\x2f\xfd";
  for (std::size_t at = last_end; (at = bytes.find(kFrameMagic, at)) != std::string_view::npos;) {
    const std::string_view most = bytes.substr(at, ZSTD_compressBound(kMostContentBytes));
    const std::size_t frame_bytes = ZSTD_findFrameCompressedSize(most.data(), most.size());
    const std::size_t got = ZSTD_isError(frame_bytes) != 0
                                ? frame_bytes
                                : ZSTD_decompressDCtx(context.get(), content.data(), content.size(),
                                                      most.data(), frame_bytes);
    // No block compresses to under a byte, which bounds how many the damage can have held.
    const auto first_block = get<std::uint64_t>(content.data());
    if (ZSTD_isError(got) != 0 || got % kPageBytes != 8 || first_block < blocks ||
        first_block - blocks > at - last_end + kBlocksPerFrame) {
      ++at;
      continue;
    }
    note_gap(at);
    plain.write(first_block * kPageBytes, content.data() + 8, got - 8);
    blocks = first_block + got / kPageBytes;
    last_end = at += frame_bytes;
  }
  note_gap(bytes.size());
  // With nothing intact, the label lets the caller say that this is a damaged trace.
  if (plain.size() == 0) return damage;
  file = std::move(plain);
  return damage;
}

}  // namespace tare::compact
