// Writes captures for tests.
#pragma once

#include <gtest/gtest.h>
#include <zlib.h>

#include <cstdint>
#include <fstream>
#include <string>
#include <string_view>

#include "runtime/base/files.h"
#include "runtime/base/paths.h"
#include "runtime/base/units.h"

namespace tare::packets {

struct CaptureFile {
  explicit CaptureFile(std::string_view contents) { std::ofstream(path) << contents; }

  ScratchFolder folder;
  std::string path = folder / "capture.pcap";
};

inline std::string gzipped(std::string_view bytes) {
  const CaptureFile file("");
  gzFile out = gzopen(file.path.c_str(), "wb");
  gzwrite(out, bytes.data(), static_cast<unsigned>(bytes.size()));
  gzclose(out);
  return read_file(file.path, kGiB);
}

struct PcapngWriter {
  bool is_swapped = false;  // Whether it writes in the other byte order than this machine's.

  std::string half(std::uint16_t value) const {
    if (is_swapped) value = __builtin_bswap16(value);
    return {reinterpret_cast<const char*>(&value), sizeof value};
  }
  std::string word(std::uint32_t value) const {
    if (is_swapped) value = __builtin_bswap32(value);
    return {reinterpret_cast<const char*>(&value), sizeof value};
  }
  std::string block(std::uint32_t type, std::string body) const {
    body.resize((body.size() + 3) / 4 * 4);
    const std::string length = word(body.size() + 12);
    return word(type) + length + body + length;
  }
  std::string section() const {
    return block(0x0a0d0d0a, word(0x1a2b3c4d) + half(1) + half(0) + word(~0U) + word(~0U));
  }
  std::string interface(std::uint16_t link, std::uint32_t snapshot_bytes) const {
    return block(1, half(link) + half(0) + word(snapshot_bytes));
  }
  std::string packet_fields(const std::string& bytes, std::uint32_t wire_bytes) const {
    return word(0) + word(0) + word(bytes.size()) + word(wire_bytes) + bytes;
  }
  std::string packet(std::uint32_t interface_number, const std::string& bytes,
                     std::uint32_t wire_bytes) const {
    return block(6, word(interface_number) + packet_fields(bytes, wire_bytes));
  }
};

}  // namespace tare::packets
