#include "tracers/compact/dump_output.h"

#include <sys/mman.h>

#define ZSTD_STATIC_LINKING_ONLY  // For a context in memory of our own.
#include <zstd.h>

#include <algorithm>
#include <span>
#include <utility>

#include "runtime/base/units.h"
#include "tracers/compact/system.h"

namespace tare::compact {
namespace {

constexpr std::array<std::byte, kPageBytes> kZeroPage{};
constexpr int kZstdLevel = 1;
constexpr std::size_t kMostGatheredBytes = 64 * kMiB;

}  // namespace

struct DumpOutput::Gathered {
  std::uint64_t count;
  // The frame's content: the place of its first block in the plain dump, then its blocks.
  std::uint64_t first_block;
  std::array<std::array<std::byte, kPageBytes>, kBlocksPerFrame> blocks;
};

struct DumpOutput::Workspace {
  FileHeader label;  // Starts and ends the file.
  ZSTD_CCtx* context;
  std::array<std::byte, round_up(ZSTD_COMPRESSBOUND(sizeof(Gathered)), 8)> compressed;
};

DumpOutput::DumpOutput(int fd, Packing packing, const FileHeader& header,
                       std::uint64_t blocks) noexcept
    : fd_(fd) {
  if (packing == Packing::kPlain) return;
  constexpr std::size_t kSections = 3;
  frame_capacity_ =
      std::min(blocks / kBlocksPerFrame + kSections, kMostGatheredBytes / sizeof(Gathered));
  const std::size_t context_bytes = ZSTD_estimateCCtxSize(kZstdLevel);
  mapped_bytes_ = sizeof(Workspace) + frame_capacity_ * sizeof(Gathered) + context_bytes;
  void* const memory = mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (memory == MAP_FAILED) return;
  workspace_ = static_cast<Workspace*>(memory);
  frames_ = reinterpret_cast<Gathered*>(workspace_ + 1);
  workspace_->context = ZSTD_initStaticCCtx(frames_ + frame_capacity_, context_bytes);
  ZSTD_CCtx_setParameter(workspace_->context, ZSTD_c_compressionLevel, kZstdLevel);
  ZSTD_CCtx_setParameter(workspace_->context, ZSTD_c_checksumFlag, 1);
  workspace_->label = {.magic = kFileMagic,
                       .version = header.version,
                       .kind = FileKind::kCompressedDump,
                       .pid = header.pid,
                       .name = header.name};
  put(&workspace_->label, sizeof(FileHeader));
}

DumpOutput::~DumpOutput() {
  const KeepErrno keep;
  if (workspace_ != nullptr) munmap(workspace_, mapped_bytes_);
}

void DumpOutput::put(const void* data, std::size_t size) noexcept {
  if (error_ == 0 && !write_all(fd_, data, size)) error_ = errno;
}

void DumpOutput::write(const void* data, std::size_t size) noexcept {
  if (workspace_ == nullptr) {
    put(data, size);
    return put(kZeroPage.data(), round_up(size, kPageBytes) - size);
  }
  for (std::size_t done = 0; done < size; done += kPageBytes, ++blocks_) {
    Gathered& frame = frames_[frame_];
    if (frame.count == 0) frame.first_block = blocks_;
    auto& block = frame.blocks[frame.count++];
    const auto* const from = static_cast<const std::byte*>(data) + done;
    std::fill(std::copy_n(from, std::min(size - done, kPageBytes), block.begin()), block.end(),
              std::byte{0});
    if (frame.count == kBlocksPerFrame) end_section();
  }
}

void DumpOutput::end_section() noexcept {
  if (workspace_ == nullptr || frames_[frame_].count == 0) return;
  if (++frame_ == frame_capacity_) compress_gathered();
}

void DumpOutput::compress_gathered() noexcept {
  for (Gathered& frame : std::span(frames_, std::exchange(frame_, 0))) {
    const std::size_t bytes = sizeof frame.first_block + std::exchange(frame.count, 0) * kPageBytes;
    if (error_ != 0) continue;
    const std::size_t size =
        ZSTD_compress2(workspace_->context, workspace_->compressed.data(),
                       workspace_->compressed.size(), &frame.first_block, bytes);
    if (ZSTD_isError(size) != 0) error_ = ENOMEM;
    put(workspace_->compressed.data(), size);
  }
}

bool DumpOutput::finish() noexcept {
  if (workspace_ != nullptr) {
    end_section();
    compress_gathered();
    put(&workspace_->label, sizeof(FileHeader));
  }
  if (error_ != 0) errno = error_;
  return error_ == 0;
}

}  // namespace tare::compact
