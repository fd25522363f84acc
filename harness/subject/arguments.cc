#include "harness/subject/arguments.h"

#include <fmt/core.h>

#include <map>

#include "runtime/base/errors.h"
#include "runtime/base/integers.h"

namespace tare::subject {
namespace {

// "a=b=c" is "a" and "b=c".
std::pair<std::string, std::string> split_at_equals(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    throw UsageError(fmt::format("cannot read the argument '{}'", text), "see --help");
  }
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

std::uint64_t parse_seed(const std::string& text) {
  if (const auto seed = parse_integer(text)) return *seed;
  throw UsageError(fmt::format("the seed '{}' is not a whole number", text));
}

void apply_option(std::string_view word, Arguments& arguments) {
  const auto [option, value] = split_at_equals(word);
  const std::map<std::string, std::string*> texts{
      {"--workload", &arguments.workload}, {"--input", &arguments.input},
      {"--probes", &arguments.probes},     {"--counters", &arguments.counters},
      {"--result", &arguments.result},     {"--trace", &arguments.trace}};
  if (texts.contains(option)) {
    *texts.at(option) = value;
  } else if (option == "--set") {
    arguments.settings.push_back(split_at_equals(value));
  } else if (option == "--seed") {
    arguments.seed = parse_seed(value);
  } else {
    throw UsageError(fmt::format("there is no option '{}'", option), "see --help");
  }
}

}  // namespace

const char* const kUsage =
    R"(A tare subject: the workloads, compiled against one tracer and one collector.

  --describe         print the plug-ins, workloads and parameters as JSON
  --workload=NAME    run only this workload
  --set=KEY=VALUE    give a parameter; repeatable
  --seed=N           default 1
  --input=FILE       for a workload that takes one
  --probes=SINK      default off
  --counters=A,B     default cache_misses,l1d_misses,instructions,cycles,page_faults
  --validate         check the parameters and input, and print the memory needed
  --result=FILE      write checks, metrics and series to FILE as JSON
  --trace=FILE       write the trace to FILE as a compact dump, after the timed region

Google Benchmark's options work too:

)";

Arguments parse_arguments(std::span<const char* const> words) {
  Arguments arguments;
  for (const std::string_view word : words) {
    if (word == "--describe") {
      arguments.describe = true;
    } else if (word == "--validate") {
      arguments.validate = true;
    } else {
      apply_option(word, arguments);
    }
  }
  if (arguments.workload.empty() && (arguments.validate || !arguments.result.empty() ||
                                     !arguments.input.empty() || !arguments.trace.empty())) {
    throw UsageError("--validate, --result, --trace and --input are for one workload",
                     "add --workload=NAME");
  }
  return arguments;
}

}  // namespace tare::subject
