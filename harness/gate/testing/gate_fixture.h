// Runs the real `tare gate` on programs that print planned figures.
#pragma once

#include <fmt/core.h>
#include <sys/stat.h>

#include "harness/cli/testing/fixture.h"
#include "reports/formats/json_reader.h"

namespace tare::gate {

class GateCommand : public cli::Tare {
 protected:
  void write_script(const std::string& name, const std::string& text) const {
    write(name, "#!/bin/sh\n" + text);
    chmod(path(name).c_str(), S_IRWXU);
  }

  // A Google Benchmark program. `plan` is shell, which sees the benchmark's $filter and may change
  // its $time, $unit and $more keys. Each run is logged as "run PROGRAM FILTER".
  void write_program(const std::string& name, const Strings& benchmarks,
                     const std::string& plan = "") const {
    write_script(name, fmt::format(R"(
echo "chatter of its own"
for word; do
  case $word in
    --benchmark_filter=*) filter=${{word#*=}} ;;
    --benchmark_out=*) out=${{word#*=}} ;;
    --benchmark_list_tests=true) list=yes ;;
  esac
done
if [ "$list" ]; then
  [ "$filter" = . ] && printf '%s\n' {0}
  exit 0
fi
echo "run {1} $filter" >>"$FAKE_LOG"
name=${{filter#^}} && name=${{name%$}}
time=1000 unit=ns more=
{2}
echo "{{\"context\": {{}}, \"benchmarks\": [{{\"name\": \"$name\", \"run_type\": \"iteration\",
  \"iterations\": 10, \"real_time\": $time, \"cpu_time\": $time, \"time_unit\": \"$unit\"$more}}]}}" >"$out"
)",
                                   shell_line(benchmarks), name, plan));
  }

  // Returns the verdict, having checked the exit code against it.
  std::string gate(const std::string& arguments) {
    const Call call = tare("gate --json " + arguments, "XDG_CACHE_HOME=$PWD/cache");
    if (call.out.empty()) return call.err;
    answer_ = parse_json(call.out);
    std::string verdict = answer_["verdict"].text();
    EXPECT_EQ(call.exit_code, verdict == "pass" ? 0 : verdict == "inconclusive" ? 3 : 1);
    return verdict;
  }

  const Json& row(const std::string& name, const std::string& metric = "presence") const {
    for (const Json& one : answer_.at("rows")) {
      if (one["name"] == name && one["metric"] == metric) return one;
    }
    throw std::runtime_error(
        fmt::format("no row {} {} in {}", name, metric, answer_.dump({.indent = 1})));
  }

  // The notes of a row that must be invalid.
  std::string why_invalid(const std::string& name, const std::string& metric = "presence") const {
    EXPECT_EQ(row(name, metric)["verdict"], "invalid");
    return row(name, metric)["notes"].dump();
  }

  std::string refusal(const std::string& arguments) {
    const Call call = tare(arguments);
    EXPECT_EQ(call.exit_code, 2) << arguments;
    return call.err;
  }

  Json answer_;
};

}  // namespace tare::gate
