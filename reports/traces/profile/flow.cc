#include "reports/traces/profile/flow.h"

#include <cstdlib>
#include <utility>

#include "reports/traces/decode/field_text.h"
#include "reports/traces/decode/json_text.h"

namespace tare::profile {
namespace {

using decode::Action;

// As bc prints it with scale=3: truncated, and with no zero before the point.
void append_milliseconds(std::string& out, std::int64_t ns) {
  const std::int64_t microseconds = std::abs(ns / 1000);
  if (microseconds == 0) {
    out += '0';
    return;
  }
  if (ns < 0) out += '-';
  if (microseconds >= 1000) decode::append_decimal(out, microseconds / 1000);
  decode::append_thousandths(out, microseconds % 1000);
}

}  // namespace

void FlowText::begin_thread(const decode::CallThread& thread) {
  indent_ = 0;
  last_ns_.reset();
  output_.buffer() += "Thread nr. ";
  decode::append_decimal(output_.buffer(), thread.number);
  if (thread.trace != nullptr) {
    decode::append_decimal(output_.buffer().append(", task "), thread.task.value_or(0));
    output_.buffer().append(" of ").append(decode::label_of(*thread.trace));
  }
  output_.buffer() += "\n###############\n";
}

void FlowText::add(const decode::CallRow& row) {
  std::string& out = output_.buffer();
  if (last_ns_) {
    out.append(indent_, ' ');
    append_milliseconds(out, row.time_ns - *last_ns_);
    out += " milliseconds\n";
  }
  last_ns_ = row.time_ns;
  if (row.action == Action::kEntry) {
    out.append(indent_, ' ').append("--> ");
    indent_ += 2;
  } else if (row.action == Action::kReturn) {
    if (indent_ != 0) indent_ -= 2;
    out.append(indent_, ' ').append("<-- ");
  } else {
    out.append(1, '<').append(indent_, '-').append(1, ' ');
  }
  out.append(row.name).append(1, '\n');
  output_.flush_if_full();
}

void FlowText::end_thread() {
  output_.buffer() += '\n';
  output_.flush_if_full();
}

void FlowJson::begin_thread(const decode::CallThread& thread) {
  depth_ = 0;
  last_ns_.reset();
  std::string& out = output_.buffer();
  out.append(std::exchange(first_thread_, false) ? "\n" : ",\n").append(R"({"thread":)");
  decode::append_decimal(out, thread.number);
  if (thread.task) decode::append_decimal(out.append(R"(,"task":)"), *thread.task);
  if (!thread.name.empty()) decode::append_json_string(out.append(R"(,"name":)"), thread.name);
  if (thread.trace != nullptr) {
    decode::append_json_string(out.append(R"(,"module":)"), thread.trace->module);
    decode::append_decimal(out.append(R"(,"pid":)"), thread.trace->pid);
  }
  out += R"(,"rows":[)";
}

void FlowJson::add(const decode::CallRow& row) {
  if (row.action == Action::kReturn && depth_ != 0) --depth_;
  std::string& out = output_.buffer();
  out.append(last_ns_ ? ",\n" : "\n").append(R"({"action":")").append(name_of(row.action));
  decode::append_json_string(out.append(R"(","name":)"), row.name);
  decode::append_decimal(out.append(R"(,"depth":)"), depth_);
  decode::append_decimal(out.append(R"(,"time_ns":)"), row.time_ns);
  out += R"(,"since_last_ns":)";
  out.append(last_ns_ ? std::to_string(row.time_ns - *last_ns_) : "null").append(1, '}');
  output_.flush_if_full();
  last_ns_ = row.time_ns;
  if (row.action == Action::kEntry) ++depth_;
  if (row.action == Action::kExit) depth_ = 0;
}

void FlowJson::end_thread() {
  output_.buffer() += "]}";
  output_.flush_if_full();
}

}  // namespace tare::profile
