#include "workloads/packets/capture.h"

#include <fmt/core.h>
#include <pcap/pcap.h>
#include <sys/stat.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <memory>
#include <new>

#include "runtime/base/errors.h"
#include "runtime/base/files.h"

namespace tare::packets {
namespace {

struct CloseCapture {
  void operator()(pcap_t* capture) const { pcap_close(capture); }
};
using Capture = std::unique_ptr<pcap_t, CloseCapture>;

constexpr const char* kTakeFewer = "take its first packets: tcpdump -r FILE -c 500000 -w part.pcap";
constexpr const char* kWantedInput =
    "give a pcap or pcapng file, or leave out --input for generated traffic";

std::string read_capture_file(const std::string& path) {
  try {
    return read_file(path, kMaxTrafficBytes);
  } catch (const UsageError& error) {
    struct stat status{};
    const bool too_large = stat(path.c_str(), &status) == 0 &&
                           static_cast<std::uint64_t>(status.st_size) > kMaxTrafficBytes;
    throw UsageError(error.what(), too_large ? kTakeFewer : kWantedInput);
  }
}

void refuse_compressed(const std::string& path, std::string_view contents) {
  struct Compressor {
    std::string_view magic;
    std::string_view program;
  };
  constexpr std::array<Compressor, 5> kCompressors{{{"\x1f\x8b", "gzip"},
                                                    {"\x28\xb5\x2f\xfd", "zstd"},
                                                    {"\x04\x22\x4d\x18", "lz4"},
                                                    {"\xfd\x37zXZ", "xz"},
                                                    {"BZh", "bzip2"}}};
  for (const Compressor& compressor : kCompressors) {
    if (!contents.starts_with(compressor.magic)) continue;
    throw UsageError(fmt::format("{}: the file is compressed with {}", path, compressor.program),
                     fmt::format("unpack it: {} -dc < FILE > unpacked.pcap", compressor.program));
  }
}

bool says(std::string_view message, std::string_view words) {
  return message.find(words) != std::string_view::npos;
}

Capture open_capture(const std::string& path, std::string& contents) {
  if (contents.empty()) throw UsageError(fmt::format("{}: the file is empty", path), kWantedInput);
  refuse_compressed(path, contents);
  std::FILE* stream = fmemopen(contents.data(), contents.size(), "rb");
  if (stream == nullptr) throw std::bad_alloc();
  std::array<char, PCAP_ERRBUF_SIZE> message{};
  Capture capture(pcap_fopen_offline(stream, message.data()));  // Owns the stream if it succeeds.
  if (capture) return capture;
  std::fclose(stream);
  const char* cause = says(message.data(), "truncated")        ? "cut off in its header"
                      : says(message.data(), "unknown file f") ? "not a pcap or pcapng capture"
                                                               : "cannot read its header";
  throw UsageError(fmt::format("{}: {} (libpcap: {})", path, cause, message.data()), kWantedInput);
}

UsageError unreadable_packet(const std::string& path, std::size_t number,
                             std::string_view message) {
  const bool cut_off = says(message, "truncated");
  std::string fix;
  if (says(message, "first interface")) {
    fix =
        "libpcap needs one link type and snapshot length in a file: capture one interface at a "
        "time, or all of them with tcpdump -i any";
  } else if (number > 1) {
    fix =
        fmt::format("keep the packets before it: tcpdump -r FILE -c {} -w whole.pcap", number - 1);
  }
  return UsageError(fmt::format("{}: packet {}: {} (libpcap: {})", path, number,
                                cut_off ? "the file is cut off" : "cannot read it", message),
                    fix);
}

LinkType link_type_of(int datalink) {
  switch (datalink) {
    case DLT_EN10MB:
      return LinkType::kEthernet;
    case DLT_LINUX_SLL:
      return LinkType::kLinuxCooked;
    case DLT_LINUX_SLL2:
      return LinkType::kLinuxCookedV2;
    case DLT_RAW:
    case DLT_IPV4:
    case DLT_IPV6:
      return LinkType::kRawIp;
    case DLT_NULL:
    case DLT_LOOP:
      return LinkType::kBsdLoopback;
    default:
      return LinkType::kOther;
  }
}

}  // namespace

Traffic read_capture(const std::string& path) {
  Traffic traffic{.bytes = read_capture_file(path)};
  Capture capture = open_capture(path, traffic.bytes);
  traffic.link = link_type_of(pcap_datalink(capture.get()));
  // The frames are packed over the start of the file's own bytes, which halves the peak memory.
  // Each was read along with a header, so the writing always stays behind the reading.
  std::uint32_t used_bytes = 0;
  for (;;) {
    pcap_pkthdr* header = nullptr;
    const u_char* data = nullptr;
    const int status = pcap_next_ex(capture.get(), &header, &data);
    if (status == PCAP_ERROR_BREAK) break;
    if (status != 1) {
      throw unreadable_packet(path, traffic.frames.size() + 1, pcap_geterr(capture.get()));
    }
    if (traffic.frames.size() == kMaxFrames) {
      throw UsageError(fmt::format("{}: more than the limit of {} packets", path, kMaxFrames),
                       kTakeFewer);
    }
    std::memcpy(traffic.bytes.data() + used_bytes, data, header->caplen);
    traffic.frames.push_back({used_bytes, header->caplen, header->len});
    used_bytes += header->caplen;
  }
  capture.reset();
  if (traffic.frames.empty()) {
    throw UsageError(
        fmt::format("{}: the capture has a header but no packets", path),
        "capture again with a wider filter, or leave out --input for generated traffic");
  }
  traffic.bytes.resize(used_bytes);
  return traffic;
}

}  // namespace tare::packets
