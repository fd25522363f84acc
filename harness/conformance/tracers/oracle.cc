// A short mark is ints{stream << 20 | hash, number}. Any other is
// string{stream << 32 | number, hash, text}, whose text is a piece of kLetters that the hash picks.
#include "harness/conformance/tracers/oracle.h"

#include <algorithm>
#include <map>

#include "harness/conformance/check.h"
#include "harness/conformance/tracers/script.h"
#include "runtime/base/random.h"

namespace tare::conformance::tracers {
namespace {

constexpr unsigned kHashBits = 20;
constexpr std::uint64_t kHashMask = (1U << kHashBits) - 1;
constexpr std::size_t kTextStarts = 4096;

constexpr auto kLetters = [] {
  std::array<char, kTextStarts + kWholeStringBytes> letters{};
  Random random(1);
  for (char& letter : letters) letter = static_cast<char>('a' + random.below(26));
  return letters;
}();

std::uint64_t hash_of_mark(std::uint64_t key, std::size_t length) {
  return mix(mix(key ^ seed()) + length) & kHashMask;
}

std::string_view text_of_mark(std::uint64_t hash, std::size_t length) {
  return {&kLetters[hash % kTextStarts], length};
}

}  // namespace

Stream::Prepared Stream::prepare(TextBuffer& text) noexcept {
  const std::uint64_t number = emitted++;
  const std::uint64_t key = std::uint64_t{id} << 32 | number;
  const std::uint64_t hash = hash_of_mark(key, 0);
  if (size_ == MarkSize::kMixed && hash % 4 != 0) {
    return {&events::Ints::kInfo, {id << kHashBits | hash, number}};
  }
  const std::size_t length = size_ == MarkSize::kLong ? kWholeStringBytes : hash / 4 % 48;
  const std::uint64_t text_hash = hash_of_mark(key, length);
  text[text_of_mark(text_hash, length).copy(text.data(), length)] = '\0';
  return {&events::String::kInfo, {key, text_hash, std::string_view(text.data(), length)}};
}

void Stream::emit(AnyWriter& writer, std::uint64_t count) noexcept {
  TextBuffer text;
  for (; count > 0; --count) {
    const Prepared mark = prepare(text);
    writer.emit(context, *mark.event, mark.fields.data());
  }
}

std::string Stream::name() const {
  const char* several = context == TraceContext::kCpu ? "any CPU" : "a new task for each event";
  return fmt::format("stream {} ({})", id,
                     spans_contexts() ? several : context_name(context, context_id));
}

std::uint64_t marks_to_fill(std::uint64_t budget_bytes, double budgets) {
  return static_cast<std::uint64_t>(budgets * static_cast<double>(budget_bytes) /
                                    kWholeStringBytes);
}

void Readout::require_first(const Stream& stream, std::uint32_t count) const {
  const std::vector<std::uint32_t>& found = of(stream);
  std::uint32_t next = 0;
  while (next < found.size() && found[next] == next) ++next;
  if (next >= count) return;
  fail(
      "{} emitted {} events with room to spare, but {} came back, without number {} ({} reported "
      "lost)",
      stream.name(), count, found.size(), next, totals.lost_events);
}

void Readout::require_rising_times() const {
  std::map<std::pair<TraceContext, std::uint32_t>, std::uint64_t> latest;
  for (const Mark& mark : marks) {
    std::uint64_t& last_ns = latest[{mark.stream->context, mark.context_id}];
    if (mark.utc_ns < last_ns) {
      fail("event {} of {} is {} ns earlier than the one before it there", mark.number,
           mark.stream->name(), last_ns - mark.utc_ns);
    }
    last_ns = mark.utc_ns;
  }
}

Stream& Oracle::for_task(TaskId task, MarkSize size) {
  return streams_.emplace_back(streams_.size(), TraceContext::kTask, task, size);
}

Stream& Oracle::for_cpu(std::uint32_t cpu, MarkSize size) {
  return streams_.emplace_back(streams_.size(), TraceContext::kCpu, cpu, size);
}

Mark Oracle::decode(const TraceRecord& record) const {
  require_well_formed(record);
  const bool is_short = record.event == &events::Ints::kInfo;
  require(is_short || record.event == &events::String::kInfo,
          "an event '{}' came back, though none was emitted", record.event->name);
  const auto first = std::get<std::uint64_t>(record.fields[0]);
  const auto second = std::get<std::uint64_t>(record.fields[1]);
  const std::string_view text = is_short ? "" : std::get<std::string_view>(record.fields[2]);
  const std::uint64_t key = is_short ? first >> kHashBits << 32 | second : first;
  const std::uint64_t hash = is_short ? first & kHashMask : second;
  const auto number = static_cast<std::uint32_t>(key);
  if (key >> 32 >= streams_.size() || number >= streams_[key >> 32].emitted || record.cut ||
      hash != hash_of_mark(key, text.size()) || text.size() > kWholeStringBytes ||
      text != text_of_mark(hash, text.size())) {
    fail("a torn or invented event came back in {}: '{}' with {:#x}, {:#x}{}{}",
         context_name(record.context, record.context_id), record.event->name, first, second,
         is_short ? "" : ", " + quoted(text), record.cut ? ", marked as cut" : "");
  }
  const Stream& stream = streams_[key >> 32];
  std::uint32_t owner = stream.context_id;
  if (stream.spans_contexts()) {
    owner = stream.context == TraceContext::kCpu ? record.context_id : task_of_mark(number);
  }
  if (record.context != stream.context || record.context_id != owner) {
    fail("event {} of {} came back in {}", number, stream.name(),
         context_name(record.context, record.context_id));
  }
  require(record.client.empty(), "an event of no client came back with one");
  return {&stream, number, record.context_id, record.utc_ns};
}

Readout Oracle::read(FunctionRef<TraceTotals(TraceVisitor)> source) const {
  Readout readout;
  readout.numbers.resize(streams_.size());
  readout.totals = source([&](const TraceRecord& record) {
    const Mark& mark = readout.marks.emplace_back(decode(record));
    readout.numbers[mark.stream->id].push_back(mark.number);
  });
  for (const Stream& stream : streams_) {
    std::vector<std::uint32_t>& numbers = readout.numbers[stream.id];
    // Events of different contexts may come in any order.
    if (stream.spans_contexts()) std::ranges::sort(numbers);
    const auto wrong = std::ranges::adjacent_find(numbers, std::greater_equal());
    if (wrong == numbers.end()) continue;
    fail("in {}, event {} came back after event {}", stream.name(), wrong[1], wrong[0]);
  }
  return readout;
}

Readout Oracle::read(AnyTracer& tracer) const {
  return read([&](TraceVisitor visit) { return tracer.read_back(visit); });
}

Readout Oracle::require_all(AnyTracer& tracer) const {
  stage("reading back");
  Readout readout = read(tracer);
  for (const Stream& stream : streams_) readout.require_whole(stream);
  require_accounted(readout);
  readout.require_rising_times();
  return readout;
}

void Oracle::require_all_if_recorded(const TracerPlugin& plugin, AnyTracer& tracer) const {
  if (plugin.declared.records) {
    require_all(tracer);
  } else {
    read(tracer);
  }
}

void Oracle::require_accounted(const Readout& readout) const {
  std::uint64_t emitted = 0;
  for (const Stream& stream : streams_) emitted += stream.emitted;
  const std::uint64_t readable = readout.marks.size();
  const std::uint64_t lost = readout.totals.lost_events;
  if (const auto aged_out = readout.totals.aged_out_events) {
    require(emitted == readable + *aged_out + lost,
            "{} events were emitted, but {} readable + {} aged out + {} lost = {}", emitted,
            readable, *aged_out, lost, readable + *aged_out + lost);
    return;
  }
  require(readable + lost <= emitted, "{} events were emitted, but {} are readable and {} lost",
          emitted, readable, lost);
  require_gaps_lost(readout);
}

void Oracle::require_gaps_lost(const Readout& readout) const {
  std::uint64_t gaps = 0;
  for (const Stream& stream : streams_) {
    const std::vector<std::uint32_t>& numbers = readout.of(stream);
    if (!numbers.empty()) gaps += stream.emitted - numbers.front() - numbers.size();
  }
  require(gaps <= readout.totals.lost_events,
          "{} events are missing though older ones of their threads survive, and only {} are "
          "reported lost",
          gaps, readout.totals.lost_events);
}

std::unique_ptr<AnyWriter> attach_as(AnyTracer& tracer, TaskId task) {
  std::unique_ptr<AnyWriter> writer = tracer.attach_thread();
  writer->switch_task(task);
  return writer;
}

}  // namespace tare::conformance::tracers
