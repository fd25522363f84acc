#include "tracers/compact/reader/message_plan.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "tracers/compact/printf_format.h"
#include "tracers/compact/reader/body_cursor.h"
#include "tracers/compact/reader/message.h"
#include "tracers/compact/reader/specification.h"

namespace tare::compact {
namespace {

constexpr int kMaxNesting = 32;

// Ends the plan's literal text so far with a value.
void add_slot(MessagePlan& plan, Slot slot) {
  slot.prefix = std::exchange(plan.suffix, {});
  plan.slots.push_back(std::move(slot));
}

// Plans a format in fmt's syntax, sharing the fields out among the described arguments.
class BracePlanner {
 public:
  BracePlanner(std::span<const Field> fields, std::string_view arguments, std::uint32_t version)
      : fields_(fields), cursor_(std::as_bytes(std::span(arguments))), version_(version) {}

  bool plan(std::string_view format, MessagePlan& plan) {
    std::vector<Described> arguments;
    if (cursor_.at_end()) {
      while (arguments.size() < fields_.size()) arguments.push_back({next_field_++});
    }
    while (!cursor_.at_end()) {
      if (arguments.size() == kMaxFields || !read(arguments.emplace_back(), 0)) return false;
    }
    std::size_t weight = 0;
    return cursor_.complete() && next_field_ == fields_.size() &&
           plan_format(format, arguments, plan, weight) &&
           (version_ >= 3 || plan.slots.size() == fields_.size());
  }

 private:
  struct Described {
    std::uint8_t field = 0;
    Specification specification;
    std::size_t weight = 1;  // See kMaxWeight.
  };

  // Takes the next field, if its type is in the range.
  bool take_field(Type least, Type most) {
    if (next_field_ == fields_.size()) return false;
    const Type type = fields_[next_field_++].type;
    return type >= least && type <= most;
  }

  bool read(Described& argument, int depth) {
    Specification& specification = argument.specification;
    argument.field = next_field_;
    specification.kind = cursor_.number<ArgumentKind>();
    switch (specification.kind) {
      case ArgumentKind::kField:
        return take_field(Type::kU8, Type::kBytes);
      case ArgumentKind::kDuration:
      case ArgumentKind::kTime:
        specification.numerator = cursor_.number<std::int64_t>();
        specification.denominator = cursor_.number<std::int64_t>();
        return specification.numerator > 0 && specification.denominator > 0 &&
               take_field(Type::kU8, Type::kChar);
      case ArgumentKind::kErrorCode:
        return take_field(Type::kString, Type::kString) && take_field(Type::kI32, Type::kI32);
      case ArgumentKind::kParts:
        return depth < kMaxNesting && read_parts(argument, depth + 1);
      default:
        return false;
    }
  }

  bool read_parts(Described& argument, int depth) {
    const std::string_view format = cursor_.text();
    const std::size_t count = cursor_.number<std::uint8_t>();
    if (count > kMaxFields) return false;
    std::vector<Described> parts(count);
    for (Described& part : parts) {
      if (!read(part, depth)) return false;
    }
    const auto plan = std::make_shared<MessagePlan>();
    argument.specification.parts = plan;
    std::size_t weight = 0;
    if (!plan_format(format, parts, *plan, weight)) return false;
    argument.weight = weight_of_parts(format, weight);
    return true;
  }

  bool is_integer_field(const Described& argument) const {
    return argument.specification.kind == ArgumentKind::kField &&
           is_integer(fields_[argument.field].type);
  }

  std::optional<Slot> slot_for(Replacement field, std::span<const Described> arguments) const {
    if (std::cmp_greater_equal(field.argument, arguments.size())) return std::nullopt;
    const Described& argument = arguments[field.argument];
    const bool hex = field.specification == "x";
    Slot slot{.field = argument.field, .hex = hex && is_integer_field(argument)};
    if (version_ < 3) {  // These had only {} and {:x}.
      return field.inside.empty() || field.inside == ":x" ? std::optional(slot) : std::nullopt;
    }
    const bool is_field = argument.specification.kind == ArgumentKind::kField;
    if (slot.hex || (is_field && field.specification.empty())) return slot;
    for (Amount* amount : {&field.width, &field.precision}) {
      if (amount->argument < 0) continue;
      if (std::cmp_greater_equal(amount->argument, arguments.size()) ||
          !is_integer_field(arguments[amount->argument])) {
        return std::nullopt;
      }
      amount->argument = arguments[amount->argument].field;
    }
    const auto specification = std::make_shared<Specification>(argument.specification);
    specification->align = field.align;
    specification->flags = field.flags;
    specification->width = field.width;
    specification->precision = field.precision;
    specification->rest = field.rest;
    slot.specification = specification;
    return slot;
  }

  bool plan_format(std::string_view format, std::span<const Described> arguments, MessagePlan& plan,
                   std::size_t& weight) const {
    return FormatParser(format).parse([&](std::string_view text) { plan.suffix += text; },
                                      [&](const Replacement& field) {
                                        std::optional<Slot> slot = slot_for(field, arguments);
                                        if (!slot) return false;
                                        add_slot(plan, std::move(*slot));
                                        weight += arguments[field.argument].weight;
                                        return weight <= kMaxWeight;
                                      });
  }

  std::span<const Field> fields_;
  BodyCursor cursor_;
  std::uint32_t version_;
  std::uint8_t next_field_ = 0;
};

// Whether printf would print any value of the type as {} or {:x} does, which is much quicker.
bool is_plain(const Conversion& conversion, Type type) {
  if (conversion.whole.size() != conversion.length.size() + 2) return false;
  if (conversion.letter == 's') return type == Type::kString;
  if (!is_integer(type) || bytes_of(type) > integer_bytes_of(conversion.length)) return false;
  return type <= Type::kU64 ? conversion.letter == 'u' || conversion.letter == 'x'
                            : conversion.letter == 'd';
}

Slot printf_slot(const Conversion& conversion, std::size_t field, Type type) {
  Slot slot{.field = static_cast<std::uint8_t>(field)};
  if (is_plain(conversion, type)) {
    slot.hex = conversion.letter == 'x';
    return slot;
  }
  slot.specification = std::make_shared<Specification>(
      Specification{.kind = ArgumentKind::kPrintf,
                    .flags = std::string(conversion.flags),
                    .width = conversion.width,
                    .precision = conversion.precision,
                    .rest = std::string(conversion.length) + conversion.letter});
  return slot;
}

// `places` has each argument's field. A compiler only warns of a printf format that doesn't suit
// its arguments, so that is no damage: a conversion that has no argument stays as text.
bool plan_printf(Source& source, std::string_view places) {
  std::vector<Field>& fields = source.fields;
  MessagePlan& plan = source.plan;
  for (std::size_t argument = 0; argument < places.size(); ++argument) {
    const auto field = static_cast<std::uint8_t>(places[argument]);
    if (field >= fields.size()) return false;
    fields[field].name = "arg" + std::to_string(argument);
  }
  if (!fields.empty() && fields.front().type == Type::kClient) {
    fields.front().name = "client";
    plan = {.slots = {{.prefix = "["}}, .suffix = "] "};
  }
  const bool has_errno = !fields.empty() && fields.back().name.empty();
  if (has_errno) fields.back().name = "errno";

  const auto to_field_index = [&](int& argument) {
    if (argument < 0) return true;
    if (std::cmp_greater_equal(argument, places.size())) return false;
    argument = static_cast<std::uint8_t>(places[argument]);
    return true;
  };
  PrintfParser(source.format)
      .parse([&](std::string_view text) { plan.suffix += text; },
             [&](Conversion conversion) {
               if (plan.slots.size() == kMaxWeight || (conversion.letter == 'm' && !has_errno) ||
                   !to_field_index(conversion.argument) ||
                   !to_field_index(conversion.width.argument) ||
                   !to_field_index(conversion.precision.argument)) {
                 plan.suffix += conversion.whole;
                 return;
               }
               const std::size_t field =
                   conversion.letter == 'm' ? fields.size() - 1 : conversion.argument;
               add_slot(plan, printf_slot(conversion, field, fields[field].type));
             });
  return true;
}

void escape_in_place(std::string& text) { append_escaped(text, std::exchange(text, {})); }

}  // namespace

bool plan_message(Source& source, std::string_view arguments, std::uint32_t version) {
  source.plan = {};
  const auto kind =
      arguments.empty() ? ArgumentKind::kField : static_cast<ArgumentKind>(arguments[0]);
  if (kind == ArgumentKind::kText) {
    source.plan.suffix = source.format;
  } else if (kind == ArgumentKind::kPrintf) {
    if (!plan_printf(source, arguments.substr(1))) return false;
  } else if (!BracePlanner(source.fields, arguments, version).plan(source.format, source.plan)) {
    return false;
  }
  for (Slot& slot : source.plan.slots) escape_in_place(slot.prefix);
  escape_in_place(source.plan.suffix);
  return true;
}

}  // namespace tare::compact
