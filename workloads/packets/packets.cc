#include "workloads/packets/packets.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "runtime/base/errors.h"
#include "tare/metric_table.h"
#include "workloads/packets/capture.h"
#include "workloads/packets/generator.h"

namespace tare {
namespace packets {
namespace {

constexpr std::uint32_t kLargestFrameSize = 9216;
constexpr std::uint32_t kLargestMixedSize = 1518;

struct HashFlowKey {
  std::size_t operator()(const FlowKey& key) const noexcept { return key.hash(); }
};

// 0 for mixed sizes.
std::uint32_t frame_size_from(const Settings& settings) {
  const std::string& text = settings.text("size");
  if (text == "mixed") return 0;
  const std::uint64_t size = parse_bytes(text).value_or(0);
  if (size >= kLeastFrameSize && size <= kLargestFrameSize) return static_cast<std::uint32_t>(size);
  throw UsageError(fmt::format("parameter 'size' cannot be '{}'", text),
                   fmt::format("it takes mixed, or a frame size from {} to {} bytes",
                               kLeastFrameSize, kLargestFrameSize));
}

TrafficShape shape_from(const Settings& settings) {
  const std::uint32_t size = frame_size_from(settings);
  const std::uint64_t most_frames =
      std::min(kMaxFrames, kMaxTrafficBytes / (size == 0 ? kLargestMixedSize : size));
  return {.frames = static_cast<std::uint32_t>(settings.count("frames", 1, most_frames)),
          .active_flows = static_cast<std::uint32_t>(settings.count("flows", 1, 1'000'000)),
          .frame_size = size};
}

// Depends on the traffic alone, and never on the machine: the work is the same for every plug-in.
std::uint64_t automatic_passes(const Tally& pass, Transport transport, bool few) {
  // The kernel takes about as long to copy this many bytes as to handle a datagram.
  constexpr std::uint64_t kBytesPerDatagramCost = 8 * kKiB;
  const bool udp = transport == Transport::kUdpSockets;
  const std::uint64_t wanted = (udp ? 250'000 : 5'000'000) / (few ? 10 : 1);
  const std::uint64_t cost = pass.packets + (udp ? pass.captured_bytes / kBytesPerDatagramCost : 0);
  return std::max<std::uint64_t>(1, (wanted + cost / 2) / cost);
}

// The packets a second that 100 Gbit/s Ethernet would carry, with each frame's own link header
// replaced by an Ethernet header.
double line_rate_per_second(const Traffic& traffic) {
  constexpr std::uint64_t kPreambleAndGapBytes = 8 + 12;
  const std::uint64_t framing = link_header_bytes(LinkType::kEthernet, {}) + kFcsBytes;
  std::uint64_t line_bytes = 0;
  for (const Frame& frame : traffic.frames) {
    const std::uint64_t own_header =
        link_header_bytes(traffic.link_of(frame), traffic.bytes_of(frame));
    const std::uint64_t payload =
        std::max<std::uint64_t>(frame.wire_bytes, own_header) - own_header;
    line_bytes +=
        std::max<std::uint64_t>(payload + framing, kLeastFrameSize) + kPreambleAndGapBytes;
  }
  return 100e9 / 8 * static_cast<double>(traffic.frames.size()) / static_cast<double>(line_bytes);
}

std::string no_ip_note(const Traffic& traffic) {
  return fmt::format("no packet is IP{}, so the flow table is never used",
                     traffic.link == LinkType::kOther ? " on a link type that tare parses" : "");
}

}  // namespace
}  // namespace packets

WorkloadInfo PacketsWorkload::describe() {
  return {
      .family = "network",
      .summary = "parses packets' headers, counts them in a flow table and traces each one",
      .input = "a pcap or pcapng capture, plain or gzipped, of up to 1 GiB and 10 million packets",
      .default_tracer = "compact",
      .parameters =
          {
              {.name = "batch", .help = "packets received at a time", .value = "32"},
              {.name = "workers", .help = "threads, which share the flows by hash", .value = "1"},
              {.name = "context", .help = "where events are recorded: cpu or task", .value = "cpu"},
              {.name = "clock",
               .help = "batch: trace each batch on arrival, and let it share one time; event: "
                       "trace each packet once it is counted",
               .value = "batch"},
              {.name = "transport",
               .help = "memory, or udp to send every frame through sockets on 127.0.0.1",
               .value = "memory"},
              {.name = "passes",
               .help = "timed passes over the traffic; auto makes 5 million packets, or 250,000 by "
                       "udp, "
                       "and few a tenth of that",
               .value = "auto",
               .smoke = "3",
               .brief = "few"},
              {.name = "size",
               .help =
                   "generated frames: mixed (IMIX), or their size with the FCS, from 64 to 9216",
               .value = "mixed"},
              {.name = "frames",
               .help = "generated frames in a pass",
               .value = "50k",
               .smoke = "2k"},
              {.name = "flows",
               .help = "generated flows that are active at a time",
               .value = "4096",
               .smoke = "64"},
          },
      .work_parameters = {"passes"}};
}

PacketsWorkload::PacketsWorkload(const WorkloadConfig& config)
    : batch_(config.settings.count("batch", 1, 1024)),
      transport_(
          static_cast<packets::Transport>(config.settings.choice("transport", {"memory", "udp"}))),
      on_cpu_(config.settings.choice("context", {"cpu", "task"}) == 0),
      shares_clock_(config.settings.choice("clock", {"batch", "event"}) == 0),
      shares_(config.settings.count("workers", 1, 256)) {
  const bool few = config.settings.text("passes") == "few";
  const bool automatic = few || config.settings.text("passes") == "auto";
  if (!automatic) passes_ = config.settings.count("passes", 1, 1'000'000'000);
  load_traffic(config);
  if (automatic) passes_ = packets::automatic_passes(expected_, transport_, few);
}

// Also works out what a pass must give, with no collected heap, queue or socket. For generated
// traffic that needs no parser either, as the generator says what it wrote.
void PacketsWorkload::load_traffic(const WorkloadConfig& config) {
  using namespace packets;
  std::unordered_map<FlowKey, FlowCounts, HashFlowKey> flows;
  const auto deal = [&](const Frame& frame, const Headers& headers) {
    const Packet packet{
        .headers = headers, .captured_bytes = frame.captured_bytes, .wire_bytes = frame.wire_bytes};
    // Picks a worker by the hash's high bits, as the flow table uses the low ones.
    const std::uint64_t lot = headers.is_ip() ? headers.key.hash() >> 32 : expected_.packets;
    Share& share = shares_[lot % shares_.size()];
    share.frames.push_back(frame);
    expected_.add_packet(packet);
    if (!headers.is_ip()) return;
    const auto [flow, is_new] = flows.try_emplace(headers.key);
    flow->second.add(packet);
    share.flows += is_new;
  };
  const TrafficShape shape = shape_from(config.settings);
  if (config.input.empty()) {
    traffic_ = generate_traffic(config.seed, shape, deal);
  } else if (shape.frame_size != 0) {
    throw UsageError(fmt::format("{}: a capture's frames keep their own sizes", config.input),
                     "leave out either --input or the parameter 'size'");
  } else {
    traffic_ = read_capture(config.input);
    for (const Frame& frame : traffic_.frames) {
      Headers headers;
      parse_headers(traffic_.link_of(frame), traffic_.bytes_of(frame), headers);
      deal(frame, headers);
    }
    // By the subject protocol, tare shows the user any line that starts with "notice: ".
    if (flows.empty()) fmt::print(stderr, "notice: {}: {}\n", config.input, no_ip_note(traffic_));
  }
  for (const auto& [key, counts] : flows) expected_.add_flow(key, counts);
}

MemoryNeeds PacketsWorkload::memory_needs() const {
  using namespace packets;
  MemoryNeeds needs{.other_bytes =
                        traffic_.bytes.capacity() + traffic_.frames.capacity() * sizeof(Frame)};
  for (const Share& share : shares_) {
    needs.live_bytes += share.flows * sizeof(Flow) + (1 + buckets_for(share.flows)) * kWordBytes;
    needs.other_bytes += share.frames.capacity() * sizeof(Frame) +
                         ReceiveQueue::memory_bytes(share.frames, batch_, transport_);
  }
  return needs;
}

void PacketsWorkload::report(const std::vector<WorkerTallies>& workers, std::uint64_t elapsed_ns,
                             Trial& trial) const {
  WorkerTallies all;
  for (const WorkerTallies& tallies : workers) {
    all.warm_up += tallies.warm_up;
    all.timed += tallies.timed;
  }
  all.warm_up.require(expected_, 1, "the first pass");
  all.timed.require(expected_, passes_, "the timed passes");
  for (const auto& [name, total] : packets::kTotals) trial.add_check(name, all.warm_up.*total);

  const double rate = static_cast<double>(all.timed.packets) * static_cast<double>(kNsPerSecond) /
                      static_cast<double>(std::max<std::uint64_t>(elapsed_ns, 1));
  const double line_rate = packets::line_rate_per_second(traffic_);
  Metric packet_rate = metrics::kPacketsPerSecond.of(rate);
  if (expected_.flows == 0) packet_rate.note = packets::no_ip_note(traffic_);
  trial.add_metric(std::move(packet_rate));
  Metric ratio = metrics::kLineRateRatio.of(rate / line_rate);
  ratio.note = fmt::format(
      "100 Gbit/s Ethernet carries {:.2f} million of these packets a second; {}", line_rate / 1e6,
      transport_ == packets::Transport::kUdpSockets
          ? "here the workers also send them, over loopback"
          : "here they are in memory already, and only headers are read");
  trial.add_metric(std::move(ratio));
}

}  // namespace tare
