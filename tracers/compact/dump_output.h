// Writes a dump's blocks to a file, plain or compressed. It takes no lock and never calls malloc.
//
// Writers reuse pages for as long as a dump takes to copy them. So a compressed dump's blocks are
// first only gathered, up to 64 MiB at a time, and compressed afterwards.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tracers/compact/format.h"

namespace tare::compact {

enum class Packing : std::uint8_t { kPlain, kCompressed };

class DumpOutput {
 public:
  // `blocks` is about how many there will be. If there is no memory to compress in, the dump is
  // plain.
  DumpOutput(int fd, Packing packing, const FileHeader& header, std::uint64_t blocks) noexcept;
  DumpOutput(const DumpOutput&) = delete;
  ~DumpOutput();

  // Pads the data to whole blocks.
  void write(const void* data, std::size_t size) noexcept;
  // Damage to what has been written so far will not spread to what follows.
  void end_section() noexcept;
  // False, with errno set, if anything could not be written.
  bool finish() noexcept;

 private:
  struct Gathered;
  struct Workspace;

  void put(const void* data, std::size_t size) noexcept;
  void compress_gathered() noexcept;

  int fd_;
  int error_ = 0;
  Workspace* workspace_ = nullptr;  // Null for a plain dump.
  std::size_t mapped_bytes_ = 0;
  Gathered* frames_ = nullptr;
  std::size_t frame_capacity_ = 0;
  std::size_t frame_ = 0;  // The one that is being filled.
  std::uint64_t blocks_ = 0;
};

}  // namespace tare::compact
