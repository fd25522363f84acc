#include "tracers/compact/recoding.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "tracers/compact/record_walk.h"

namespace tare::compact {
namespace {

constexpr std::size_t kRecordHeaderBytes = 4;
constexpr std::uint32_t kOneByteLimit = 224;
constexpr std::uint32_t kThreeBytesMark = 254;
constexpr std::uint32_t kBatchMark = 255;
constexpr std::uint32_t kTwoByteLimit = (kThreeBytesMark - kOneByteLimit) << 8;
constexpr std::uint64_t kSlotMultiplier = 0x9e3779b97f4a7c15;

// The `size` bytes before `end`, for a size from 0 to 8. At least 8 bytes of a page precede it.
[[gnu::always_inline]] inline std::uint64_t word_before(const std::byte* end, std::size_t size) {
  return get<std::uint64_t>(end - 8) >> (32 - 4 * size) >> (32 - 4 * size);
}

// A record of the page that is being recoded or restored. An offset of 0 is none.
struct Seen {
  std::uint32_t code;
  std::uint16_t offset;  // Of its payload.
  std::uint16_t size;
};

// What both directions remember of the records so far.
struct History {
  // A short payload's step, or the hash of a longer one. It spans that many words of 8 bytes.
  [[gnu::always_inline]] std::uint64_t key_of(const std::byte* payload, std::size_t size,
                                              std::size_t words) {
    if (words == 0) return 0;
    if (words == 1) {
      const std::uint64_t word = word_before(payload + size, size);
      return word - std::exchange(last_short, word);
    }
    auto key = get<std::uint64_t>(payload + size - 8);
#pragma GCC unroll 3
    for (std::size_t at = 0; at + 8 < 8 * words; at += 8) {
      key = std::rotl(key, 23) + get<std::uint64_t>(payload + at);
    }
    return key;
  }

  static std::size_t slot_of(std::uint32_t code, std::uint64_t key) {
    return std::max<std::size_t>((key + (std::uint64_t{code} << 20)) * kSlotMultiplier >> 56, 1);
  }

  // The offset of what a payload's changes are taken against; 0 for zeros.
  std::size_t model_for(const Seen& record) const {
    const std::size_t offset = last_of_code[record.code % last_of_code.size()];
    return offset + record.size + kRecordHeaderBytes <= record.offset ? offset : 0;
  }

  std::array<Seen, 256> slots{};
  std::array<std::uint64_t, 256> keys;  // Valid where the slot is.
  std::array<std::uint16_t, 64> last_of_code{};
  std::uint64_t last_short = 0;
  std::uint32_t last_task = 0;
};

[[gnu::always_inline]] inline std::byte* put_number(std::byte* to, std::uint32_t number) {
  if (number >= kTwoByteLimit) [[unlikely]]
    return put<std::uint32_t>(to, number << 8 | kThreeBytesMark);
  const bool is_long = number >= kOneByteLimit;
  const std::uint32_t two_bytes = (number << 8) + (number >> 8) + kOneByteLimit;
  put<std::uint16_t>(to, is_long ? two_bytes : number);
  return to + 1 + is_long;
}

[[gnu::always_inline]] inline bool are_equal(const std::byte* a, const std::byte* b,
                                             std::size_t words) {
  std::uint64_t difference = 0;
  // The keys are equal, so the last word must be if the others are.
#pragma GCC unroll 3
  for (std::size_t at = 0; at + 8 < 8 * words; at += 8) {
    difference |= get<std::uint64_t>(a + at) ^ get<std::uint64_t>(b + at);
  }
  return difference == 0;
}

// Stops early once it has passed `limit`.
std::byte* put_changes(std::byte* to, const std::byte* limit, const Page& page, const Seen& record,
                       std::size_t model) {
  for (std::size_t done = 0; done < record.size && to <= limit;) {
    const std::size_t size = std::min<std::size_t>(record.size - done, 8);
    done += size;
    std::uint64_t word = word_before(page.at(record.offset + done), size);
    if (model != 0) word ^= word_before(page.at(model + done), size);
    constexpr std::uint64_t kLowBits = 0x7f7f7f7f7f7f7f7f;
    const std::uint64_t changed = ((((word & kLowBits) + kLowBits) | word) & ~kLowBits) >> 7;
    to = put<std::uint8_t>(to, changed * 0x0102040810204080 >> 56);
    // Byte n of this is how many of the bytes before n have changed.
    const std::uint64_t places = changed * 0x0101010101010100;
#pragma GCC unroll 8
    for (unsigned shift = 0; shift < 64; shift += 8) {
      put<std::uint8_t>(to + (places >> shift & 0xff), word >> shift);
    }
    to += (places + changed) >> 56;
  }
  return to;
}

template <Layout kLayout>
class Recoder {
 public:
  Recoder(const Page& page, const std::byte* limit)
      : page_(page), limit_(limit), end_(page.at(bytes_of(page.commit))) {}

  // Returns the end of what it wrote, or null if that would pass the limit.
  std::byte* run(const PayloadShape* shapes, std::byte* to) {
    for (const std::byte* at = page_.body.data(); at < end_ && to <= limit_;) {
      const std::uint32_t code = code_at(at);
      const std::size_t size = record_body_bytes(code, {at + kRecordHeaderBytes, end_}, shapes);
      if (size == kNoPayload) return nullptr;
      const bool is_fixed = code >= kFirstSource && !shapes[code % kReturnCode].varies();
      if (code == kTask) {
        add_task(at, to);
      } else if (size == 0) {
        add<0>(code, 0, at, to);
      } else if (size <= 8) {
        add<1>(code, size, at, to);
      } else if (!is_fixed || size > 32) {
        add<kAnyWords>(code, size, at, to);
      } else if (size <= 16) {
        add_run<2>(code, size, at, to);
      } else if (size <= 24) {
        add_run<3>(code, size, at, to);
      } else {
        add_run<4>(code, size, at, to);
      }
    }
    return to <= limit_ ? to : nullptr;
  }

 private:
  static constexpr Geometry kGeometry = geometry_of(kLayout);
  static constexpr std::size_t kAnyWords = kPageBytes;

  static std::uint32_t code_at(const std::byte* at) {
    return get<std::uint32_t>(at) % kGeometry.code_limit();
  }
  static std::uint32_t value_at(const std::byte* at) {
    return get<std::uint32_t>(at) >> kGeometry.code_bits;
  }

  [[gnu::noinline]] std::byte* put_new(std::byte* to, Seen record, std::size_t slot,
                                       std::uint64_t key) {
    to = put_number(put_number(put<std::uint8_t>(to, 0), record.code), record.size);
    history_.slots[slot] = record;
    history_.keys[slot] = key;
    return put_changes(to, limit_, page_, record, history_.model_for(record));
  }

  // Writes all of a record but its value. Knowing how many words the payload spans lets the
  // compiler unroll the loops over them.
  template <std::size_t kWords>
  [[gnu::always_inline]] void put_body(std::uint32_t code, std::size_t size,
                                       const std::byte* payload, std::byte*& to) {
    const std::size_t words = kWords == kAnyWords ? (size + 7) / 8 : kWords;
    const std::uint64_t key = history_.key_of(payload, size, words);
    const std::size_t slot = History::slot_of(code, key);
    const Seen seen = history_.slots[slot];
    const auto offset = static_cast<std::uint16_t>(payload - page_.at(0));
    if (seen.code == code && seen.size == size && history_.keys[slot] == key &&
        are_equal(payload, page_.at(seen.offset), words)) [[likely]] {
      to = put<std::uint8_t>(to, slot);
    } else {
      to = put_new(to, {code, offset, static_cast<std::uint16_t>(size)}, slot, key);
    }
    history_.last_of_code[code % history_.last_of_code.size()] = offset;
  }

  template <std::size_t kWords>
  [[gnu::always_inline]] void add(std::uint32_t code, std::size_t size, const std::byte*& at,
                                  std::byte*& to) {
    put_body<kWords>(code, size, at + kRecordHeaderBytes, to);
    const std::uint32_t value = value_at(at);
    to = value == kGeometry.batch_value() ? put<std::uint8_t>(to, kBatchMark)
                                          : put_number(to, value);
    at += kRecordHeaderBytes + size;
  }

  // Finding the next record needs no look-up for as long as the source stays the same.
  template <std::size_t kWords>
  [[gnu::always_inline]] void add_run(std::uint32_t code, std::size_t size, const std::byte*& at,
                                      std::byte*& to) {
    do {
      add<kWords>(code, size, at, to);
    } while (at < end_ && to <= limit_ && code_at(at) == code);
  }

  [[gnu::always_inline]] void add_task(const std::byte*& at, std::byte*& to) {
    put_body<0>(kTask, 0, at + kRecordHeaderBytes, to);
    const std::uint32_t task = value_at(at);
    const auto step = static_cast<std::int32_t>(task - std::exchange(history_.last_task, task));
    to = put_number(to,
                    static_cast<std::uint32_t>(step) << 1 ^ static_cast<std::uint32_t>(step >> 31));
    at += kRecordHeaderBytes;
  }

  const Page& page_;
  const std::byte* const limit_;
  const std::byte* const end_;
  History history_;
};

class Restorer {
 public:
  Restorer(std::span<const std::byte> from, Layout layout, Page& page)
      : rest_(from), geometry_(geometry_of(layout)), page_(page) {}

  bool run() {
    while (!rest_.empty() && !damaged_) restore_record();
    return !damaged_ && used_ == bytes_of(page_.commit);
  }

 private:
  std::uint32_t take_byte() {
    damaged_ = damaged_ || rest_.empty();
    if (damaged_) return 0;
    return get<std::uint8_t>(std::exchange(rest_, rest_.subspan(1)).data());
  }

  std::uint32_t take_number() {
    const std::uint32_t first = take_byte();
    if (first < kOneByteLimit) return first;
    if (first < kThreeBytesMark) return (first - kOneByteLimit) << 8 | take_byte();
    if (first == kBatchMark) return geometry_.batch_value();
    std::uint32_t number = 0;
    for (const unsigned shift : {0, 8, 16}) number |= take_byte() << shift;
    return number;
  }

  void take_changes(const Seen& record) {
    const std::size_t model = history_.model_for(record);
    std::uint32_t mask = 0;
    for (std::size_t at = 0; at < record.size; ++at, mask >>= 1) {
      if (at % 8 == 0) mask = take_byte();
      const auto change = static_cast<std::byte>(mask % 2 != 0 ? take_byte() : 0);
      *page_.at(record.offset + at) = model != 0 ? *page_.at(model + at) ^ change : change;
    }
  }

  void restore_record() {
    const std::size_t slot = take_byte();
    const Seen seen = history_.slots[slot];
    const std::uint32_t code = slot != 0 ? seen.code : take_number();
    const std::size_t size = slot != 0 ? seen.size : take_number();
    const std::size_t offset = used_ + kRecordHeaderBytes;
    damaged_ =
        damaged_ || offset + size > kPageBytes || code == 0 || code >= geometry_.code_limit();
    if (damaged_) return;
    const Seen record{code, static_cast<std::uint16_t>(offset), static_cast<std::uint16_t>(size)};
    std::byte* const payload = page_.at(offset);
    if (slot == 0) {
      take_changes(record);
    } else if (size <= 8) {
      const std::uint64_t word = history_.last_short + history_.keys[slot];
      std::memcpy(payload, &word, size);
    } else {
      std::memcpy(payload, page_.at(seen.offset), size);
    }
    const std::uint64_t key = history_.key_of(payload, size, (size + 7) / 8);
    if (slot == 0) {
      history_.slots[History::slot_of(code, key)] = record;
      history_.keys[History::slot_of(code, key)] = key;
    }
    history_.last_of_code[code % history_.last_of_code.size()] = record.offset;
    std::uint32_t value = take_number();
    if (code == kTask) value = history_.last_task += value >> 1 ^ -(value & 1);
    put<std::uint32_t>(page_.at(used_), value << geometry_.code_bits | code);
    used_ = offset + size;
  }

  std::span<const std::byte> rest_;
  const Geometry geometry_;
  Page& page_;
  History history_;
  std::size_t used_ = sizeof(PageHeader);
  bool damaged_ = false;
};

}  // namespace

bool recode(const Page& page, Layout layout, const PayloadShape* shapes, RecodedPage& to) noexcept {
  std::byte* const start = to.bytes.data();
  const std::byte* const limit = start + kMostRecodedBytes - sizeof(RecodedHeader);
  const std::byte* const end = layout == Layout::kPacked
                                   ? Recoder<Layout::kPacked>(page, limit).run(shapes, start)
                                   : Recoder<Layout::kCalls>(page, limit).run(shapes, start);
  if (end == nullptr) return false;
  to.header = {.base_ticks = page.base_ticks,
               .commit = page.commit,
               .lane = page.lane,
               .sequence = page.sequence,
               .context_id = page.context_id,
               .bytes = static_cast<std::uint16_t>(end - start + sizeof(RecodedHeader)),
               .context = page.context};
  return true;
}

bool restore(std::span<const std::byte> from, Layout layout, Page& page) noexcept {
  if (from.size() < sizeof(RecodedHeader) || layout == Layout::kTlv) return false;
  const auto header = get<RecodedHeader>(from.data());
  page = {{.magic = kPageMagic,
           .commit = header.commit,
           .base_ticks = header.base_ticks,
           .lane = header.lane,
           .sequence = header.sequence,
           .context_id = header.context_id,
           .context = header.context},
          {}};
  return Restorer(from.subspan(sizeof header), layout, page).run();
}

}  // namespace tare::compact
