#include "reports/import/formats.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <vector>

#include "reports/import/gbench/gbench.h"
#include "reports/import/go_benchmarks.h"
#include "reports/import/line_reader.h"
#include "runtime/base/strings.h"

namespace tare::import {

// Each is defined in the file of its format, such as go_log.cc.
MakeLogReader make_go_reader, make_jvm_reader, make_java8_reader, make_v8_reader;
Recognise is_jmh, is_hyperfine, is_pytest;
ReadDocument read_jmh, read_hyperfine, read_pytest;

namespace {

// Opening with a brace is not enough: so does a log that a container runtime wrapped in JSON.
bool is_tare_results(std::string_view text) {
  return trim(text).starts_with('{') && text.find(R"("tare-results")") != std::string_view::npos;
}

// The first row that recognises a document, or a line of a log, gets it.
constexpr Format kFormats[] = {
    {.name = "Go's gctrace",
     .command = "GODEBUG=gctrace=1 PROGRAM 2>gc.log",
     .make_log_reader = make_go_reader,
     .grep_pattern = "ms clock",
     .no_pause_cause = "the log has no pause"},
    {.name = "the JVM's GC log",
     .command = "java -Xlog:gc,gc+init,gc+phases:file=gc.log ...",
     .make_log_reader = make_jvm_reader,
     .grep_pattern = "GC(",
     .no_pause_cause = "the log has no pause: java -Xlog:gc,gc+phases:file=gc.log would record "
                       "them, as would -Xlog:gc*"},
    {.name = "Java 8's GC log",
     .command = "java -Xloggc:gc.log ...",
     .make_log_reader = make_java8_reader,
     .no_pause_cause =
         "the log has no pause of Serial, Parallel, CMS or G1: -XX:+PrintGC records them"},
    {.name = "Node's GC log",
     .command = "node --trace-gc SCRIPT >gc.log",
     .make_log_reader = make_v8_reader,
     .grep_pattern = " ms: ",
     .no_pause_cause = "the log has no pause: node --trace-gc writes them to standard output"},
    {.name = "JMH's JSON",
     .command = "java -jar benchmarks.jar -rf json -rff FILE",
     .recognises = is_jmh,
     .read_document = read_jmh},
    {.name = "hyperfine's JSON",
     .command = "hyperfine --export-json FILE COMMAND",
     .recognises = is_hyperfine,
     .read_document = read_hyperfine},
    {.name = "pytest-benchmark's JSON",
     .command = "pytest --benchmark-json FILE",
     .recognises = is_pytest,
     .read_document = read_pytest},
    {.name = "Google Benchmark's JSON",
     .command = "PROGRAM --benchmark_out=FILE",
     .recognises = gbench::is_gbench,
     .read_document = gbench::from_json},
    {.name = "tare's results",
     .command = "tare run --out DIR",
     .recognises = is_tare_results,
     .read_document = results::from_json},
    {.name = "Go's benchmarks",
     .command = "go test -bench . -count 10 >FILE",
     .recognises = is_go_test,
     .read_document = read_go_test},
};

std::vector<Format> accepted_formats(Accepted accepted) {
  std::vector<Format> rows;
  std::ranges::copy_if(kFormats, std::back_inserter(rows), [&](const Format& format) {
    return format.read_document != nullptr || accepted == Accepted::kDocumentsAndLogs;
  });
  return rows;
}

const Format* find_document_format(std::string_view text) {
  for (const Format& format : kFormats) {
    if (format.recognises != nullptr && format.recognises(text)) return &format;
  }
  return nullptr;
}

}  // namespace

std::span<const Format> formats() { return kFormats; }

std::string format_names(Accepted accepted) {
  Strings names;
  for (const Format& format : accepted_formats(accepted)) names.emplace_back(format.name);
  const std::string last = names.back();
  names.pop_back();
  return join(names) + " or " + last;
}

std::string format_commands(Accepted accepted) {
  std::string lines;
  for (const Format& format : accepted_formats(accepted)) {
    lines += fmt::format("\n    {:<26}{}", format.name, format.command);
  }
  return lines;
}

UsageError unknown_format(const std::string& origin, bool is_empty, Accepted accepted) {
  return UsageError(origin + (is_empty ? ": it is empty" : ": it is not " + format_names(accepted)),
                    "write one of these:" + format_commands(accepted));
}

std::string read_text(const std::string& path) { return LineReader(path).rest(kMostDocumentBytes); }

bool is_document(std::string_view text) { return find_document_format(text) != nullptr; }

results::Results read_document(std::string_view text, const std::string& origin) {
  const Format* format = find_document_format(text);
  if (format == nullptr) throw unknown_format(origin, trim(text).empty(), Accepted::kDocuments);
  return format->read_document(text, origin);
}

}  // namespace tare::import
