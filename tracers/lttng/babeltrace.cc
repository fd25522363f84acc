#include "tracers/lttng/babeltrace.h"

#include <babeltrace2/babeltrace.h>

#include <exception>
#include <memory>
#include <stdexcept>
#include <vector>

namespace tare::lttng {
namespace {

template <class T, auto kRelease>
using Owned = std::unique_ptr<T, decltype([](T* object) { kRelease(object); })>;

void require(bool succeeded) {
  if (succeeded) return;
  const Owned<const bt_error, bt_error_release> error(bt_current_thread_take_error());
  throw std::runtime_error(
      std::string("babeltrace2 cannot read the snapshot: ") +
      (error && bt_error_get_cause_count(error.get()) > 0
           ? bt_error_cause_get_message(bt_error_borrow_cause_by_index(error.get(), 0))
           : "its ctf plug-in may be missing"));
}

class Decoder {
 public:
  explicit Decoder(FunctionRef<void(const CtfEvent&)> visit) : visit_(visit) {}

  static bt_graph_simple_sink_component_consume_func_status consume(bt_message_iterator* iterator,
                                                                    void* decoder) {
    bt_message_array_const messages = nullptr;
    std::uint64_t count = 0;
    const auto status = bt_message_iterator_next(iterator, &messages, &count);
    if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_END) {
      return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
    }
    if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_OK) {
      return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_ERROR;
    }
    for (const bt_message* message : std::span(messages, count)) {
      if (bt_message_get_type(message) == BT_MESSAGE_TYPE_EVENT) {
        static_cast<Decoder*>(decoder)->decode_or_note_failure(message);
      }
      bt_message_put_ref(message);
    }
    return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_OK;
  }

  std::exception_ptr failure;  // Kept here, since it must not pass through the library.

 private:
  void decode_or_note_failure(const bt_message* message) {
    try {
      decode(message);
    } catch (...) {
      failure = std::current_exception();
    }
  }

  void decode(const bt_message* message) {
    const bt_event* event = bt_message_event_borrow_event_const(message);
    const bt_field* payload = bt_event_borrow_payload_field_const(event);
    const std::uint64_t count =
        payload == nullptr
            ? 0
            : bt_field_class_structure_get_member_count(bt_field_borrow_class_const(payload));
    if (texts_.size() < count) texts_.resize(count);
    fields_.clear();
    for (std::uint64_t index = 0; index < count; ++index) {
      add_field(bt_field_structure_borrow_member_field_by_index_const(payload, index),
                texts_[index]);
    }
    const bt_field* cpu = bt_field_structure_borrow_member_field_by_name_const(
        bt_packet_borrow_context_field_const(bt_event_borrow_packet_const(event)), "cpu_id");
    visit_({bt_event_class_get_name(bt_event_borrow_class_const(event)), fields_,
            static_cast<std::uint32_t>(bt_field_integer_unsigned_get_value(cpu)),
            bt_clock_snapshot_get_value(
                bt_message_event_borrow_default_clock_snapshot_const(message))});
  }

  void add_field(const bt_field* field, std::string& text) {
    switch (bt_field_get_class_type(field)) {
      case BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER:
        return fields_.push_back(widen(bt_field_integer_unsigned_get_value(field)));
      case BT_FIELD_CLASS_TYPE_SIGNED_INTEGER:
        return fields_.push_back(widen(bt_field_integer_signed_get_value(field)));
      case BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL:
        return fields_.push_back(widen(bt_field_real_single_precision_get_value(field)));
      case BT_FIELD_CLASS_TYPE_DOUBLE_PRECISION_REAL:
        return fields_.push_back(widen(bt_field_real_double_precision_get_value(field)));
      default:
        text.resize(bt_field_array_get_length(field));
        for (std::size_t index = 0; index < text.size(); ++index) {
          text[index] = static_cast<char>(bt_field_integer_unsigned_get_value(
              bt_field_array_borrow_element_field_by_index_const(field, index)));
        }
        fields_.back() = widen(std::string_view(text));  // In place of its length.
    }
  }

  FunctionRef<void(const CtfEvent&)> visit_;
  std::vector<FieldValue> fields_;
  std::vector<std::string> texts_;
};

const bt_component_source* add_source(bt_graph* graph, const std::string& folder) {
  // Never released: the library warns when a plug-in is unloaded and loaded again.
  static const bt_plugin* const plugin = [] {
    const bt_plugin* found = nullptr;
    require(bt_plugin_find("ctf", BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &found) ==
            BT_PLUGIN_FIND_STATUS_OK);
    return found;
  }();
  const Owned<bt_value, bt_value_put_ref> parameters(bt_value_map_create());
  bt_value* inputs = nullptr;
  require(parameters &&
          bt_value_map_insert_empty_array_entry(parameters.get(), "inputs", &inputs) == 0);
  require(bt_value_array_append_string_element(inputs, folder.c_str()) == 0);
  const bt_component_source* source = nullptr;
  require(bt_graph_add_source_component(
              graph, bt_plugin_borrow_source_component_class_by_name_const(plugin, "fs"), "source",
              parameters.get(), BT_LOGGING_LEVEL_NONE, &source) == 0);
  return source;
}

}  // namespace

void decode_ctf(const std::string& folder, FunctionRef<void(const CtfEvent&)> visit) {
  Decoder decoder(visit);
  const Owned<bt_graph, bt_graph_put_ref> graph(bt_graph_create(0));
  require(graph != nullptr);
  const bt_component_source* source = add_source(graph.get(), folder);
  for (std::uint64_t port = 0; port < bt_component_source_get_output_port_count(source); ++port) {
    const bt_component_sink* sink = nullptr;
    require(bt_graph_add_simple_sink_component(graph.get(), std::to_string(port).c_str(), nullptr,
                                               Decoder::consume, nullptr, &decoder, &sink) == 0);
    require(bt_graph_connect_ports(
                graph.get(), bt_component_source_borrow_output_port_by_index_const(source, port),
                bt_component_sink_borrow_input_port_by_index_const(sink, 0), nullptr) == 0);
  }
  require(bt_graph_run(graph.get()) == BT_GRAPH_RUN_STATUS_OK);
  if (decoder.failure) std::rethrow_exception(decoder.failure);
}

}  // namespace tare::lttng
