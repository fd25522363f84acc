// Builds a document's tree in the collected heap, and writes it back as text.
#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>

#include "tare/catalogue.h"
#include "tare/task.h"
#include "workloads/json/reader.h"
#include "workloads/json/values.h"
#include "workloads/json/writer.h"
#include "workloads/support/stalls.h"

namespace tare::json {

inline constexpr std::size_t kFirstPendingSlots = 8;
// Tokens parsed or values written between two reads of the clock.
inline constexpr std::uint32_t kStepsPerPiece = 128;

// Called between two pieces of one long string or array.
template <Collector C>
void end_piece(Heap<C>& heap, StallClock& clock) noexcept {
  heap.safepoint();
  clock.tick();
}

// Finished values wait on a stack in the heap until their container closes. Only then is the
// container made, at its exact size. The stack doubles as needed, and is garbage once the document
// is parsed.
template <Tracer T, Collector C>
class TreeBuilder {
 public:
  TreeBuilder(Task<T, C>& task, StallClock& clock)
      : task_(task), clock_(clock), reader_(&task.thread()), pending_(task) {}

  // Emits one event for each container. Throws SyntaxError.
  Value* parse(std::string_view text) {
    reader_.start(text);
    count_ = 0;
    pending_.set(make_array<Ptr<Value>>(task_, kFirstPendingSlots));
    for (;;) {
      const Token& token = reader_.next();
      clock_.step<kStepsPerPiece>();
      if (token.kind == Kind::kEnd) break;
      if (token.kind == Kind::kArray || token.kind == Kind::kObject) continue;
      if (count_ == pending_->size) grow_pending();
      Value* value = make_value(token);
      task_.store(pending_.get(), (*pending_)[count_++], value);
    }
    Value* document = task_.load((*pending_)[0]);
    pending_.set(nullptr);
    return document;
  }

 private:
  Value* make_value(const Token& token) {
    switch (token.kind) {
      case Kind::kClose:
        return make_container(token);
      case Kind::kNumber:
      case Kind::kString:
      case Kind::kKey:
        return make_text(token);
      case Kind::kInteger: {
        auto* integer = make<Integer>(task_);
        *integer = {{token.kind, 0}, token.integer};
        return &integer->head;
      }
      default:
        auto* literal = make<Value>(task_);
        literal->kind = token.kind;
        return literal;
    }
  }

  Value* make_text(const Token& token) {
    const std::string_view bytes = token.text;
    const Root<Text> text(task_, make<Text>(task_, bytes.size()));
    text->head = {token.kind, static_cast<std::uint32_t>(bytes.size())};
    for (std::size_t done = 0; done < bytes.size(); done += kPieceBytes) {
      if (done != 0) end_piece<C>(task_, clock_);
      std::memcpy(elements(text.get()) + done, bytes.data() + done,
                  std::min(kPieceBytes, bytes.size() - done));
    }
    return &text->head;
  }

  Value* make_container(const Token& token) {
    const Root<Container> container(task_, make<Container>(task_, token.children()));
    container->head = {token.closed, token.children()};
    count_ -= token.children();
    copy_pending(container, count_, token.children());
    task_.emit(events::ContainerParsed{.items = token.items,
                                       .depth = static_cast<std::uint16_t>(reader_.depth() + 1),
                                       .offset = static_cast<std::uint32_t>(reader_.offset())});
    return &container->head;
  }

  [[gnu::noinline]] void grow_pending() {
    const Root<Array<Ptr<Value>>> larger(task_, make_array<Ptr<Value>>(task_, 2 * count_));
    copy_pending(larger, 0, count_);
    pending_.set(larger.get());
  }

  template <class Holder>
  void copy_pending(const Root<Holder>& to, std::size_t first, std::size_t count) {
    constexpr std::size_t kPieceSlots = kPieceBytes / kWordBytes;
    for (std::size_t done = 0; done < count; done += kPieceSlots) {
      if (done != 0) end_piece<C>(task_, clock_);
      task_.copy(to.get(), elements(to.get()) + done, &(*pending_)[first + done],
                 std::min(kPieceSlots, count - done));
    }
  }

  Task<T, C>& task_;
  StallClock& clock_;
  Reader reader_;
  Root<Array<Ptr<Value>>> pending_;
  std::size_t count_ = 0;
};

// Writes the tree as JSON with no whitespace. A safepoint. It recurses, at most kMaxDepth deep.
template <Collector C>
void write_tree(Heap<C>& heap, StallClock& clock, Value* start, Writer& out) {
  const Root<Value> value(heap, start);
  heap.safepoint();
  clock.step<kStepsPerPiece>();
  const Kind kind = value->kind;
  const std::size_t size = value->size;
  switch (kind) {
    case Kind::kArray:
    case Kind::kObject:
      out.put(kind == Kind::kArray ? '[' : '{');
      for (std::size_t index = 0; index < size; ++index) {
        if (index != 0) out.put(kind == Kind::kObject && index % 2 == 1 ? ':' : ',');
        write_tree(heap, clock, heap.load(elements(as<Container>(value.get()))[index]), out);
      }
      return out.put(kind == Kind::kArray ? ']' : '}');
    case Kind::kNumber:
    case Kind::kString:
    case Kind::kKey:
      if (kind != Kind::kNumber) out.put('"');
      for (std::size_t done = 0; done < size; done += kPieceBytes) {
        if (done != 0) end_piece(heap, clock);
        out.put_escaped(
            {elements(as<Text>(value.get())) + done, std::min(kPieceBytes, size - done)});
      }
      if (kind != Kind::kNumber) out.put('"');
      return;
    case Kind::kInteger:
      return out.put_integer(as<Integer>(value.get())->value);
    default:
      return out.put(kind == Kind::kNull ? "null" : kind == Kind::kTrue ? "true" : "false");
  }
}

}  // namespace tare::json
