#include <algorithm>

#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/gate/calibration/findings.h"
#include "harness/gate/calibration/recorder.h"
#include "harness/measure/output_folder.h"
#include "runtime/base/files.h"
#include "runtime/base/paths.h"

namespace tare::cli {
namespace {

std::vector<double> calibration_slowdowns(const std::string& text) {
  std::vector<double> percents;
  for (const std::string& name : split(text, ',')) {
    if (!contains({"0", "5", "10"}, name)) {
      throw UsageError("--slowdown cannot be '" + text + "'", "it takes any of 0, 5 and 10");
    }
    if (std::ranges::count(percents, std::stod(name)) == 0) percents.push_back(std::stod(name));
  }
  return percents;
}

gate::Recorder calibration_recorder(const Arguments& arguments) {
  for (const auto& [name, value] : arguments.given) {
    if (arguments.has("--replay") && !contains({"--replay", "--add", "--out"}, name)) {
      throw UsageError(name + " is for recording, and --replay records nothing",
                       "--add joins saved pairs to a new recording");
    }
  }
  gate::Recorder recorder{.program = arguments.find("--program"),
                          .filter = arguments.find("--filter"),
                          .load = arguments.has("--load")};
  recorder.seconds = arguments.find_seconds("--max-time").value_or(recorder.seconds);
  if (const auto slowdowns = arguments.find("--slowdown")) {
    recorder.slowdowns_percent = calibration_slowdowns(*slowdowns);
    if (recorder.program) {
      throw UsageError("extra work can't be added to --program", "leave --slowdown out");
    }
  }
  const measure::Request request = measure::with_defaults(arguments.request());
  recorder.cpus = request.cpus;
  recorder.seed = *request.selection.seed;
  return recorder;
}

Exit calibrate_gate(const Arguments& arguments) {
  const gate::Recorder recorder = calibration_recorder(arguments);
  // Locked before any pairs are read, as they may come from this folder and go back to it.
  const auto out = arguments.find("--out");
  const std::optional<measure::OutputFolder> lock(out);
  gate::Recording recording;
  for (const auto& [name, path] : arguments.given) {
    if (name == "--add" || name == "--replay") append(recording, gate::read_recording(path), path);
  }
  if (!arguments.has("--replay")) append(recording, recorder.record(recording), "this recording");
  if (out) {
    write_file_atomically(path_from(*out, gate::kRecordingName), recording_json(recording));
  }

  const gate::Calibration calibration = gate::calibrate(recording);
  const std::string json = calibration_json(recording, calibration);
  if (out) write_file_atomically(path_from(*out, "calibration.json"), json);
  print(arguments.json ? json : calibration_text(recording, calibration));
  return calibration.advice ? Exit::kFine : Exit::kInconclusive;
}

}  // namespace

Command calibrate_command() {
  return {.name = "calibrate",
          .summary = "Measure the gate's false alarms and detection here, and advise on its flags",
          .options = {{"--max-time", "SECONDS", "How long to record pairs (default: 120)"},
                      {"--load", "", "Keep the other CPUs and the memory busy meanwhile"},
                      {"--slowdown", "LIST",
                       "The slowdowns to record, in percent: any of 0, 5 and 10 (default: 0,5,10)"},
                      {"--program", "FILE", "Your Google Benchmark program, in place of tare's"},
                      {"--filter", "REGEX", "Chooses one of that program's benchmarks"},
                      {"--add", "PATH", "Saved pairs to count with the new ones; repeatable", true},
                      {"--replay", "PATH", "Record nothing, and use these pairs; repeatable", true},
                      shared("cpus"),
                      shared("seed", "Seeds the order of the processes"),
                      shared("out", "Save pairs.json and calibration.json there", "none")},
          .examples =
              "  tare calibrate\n"
              "  tare calibrate --load --max-time 600 --out loaded\n"
              "  tare calibrate --program ./sort_bench --filter 'Radix/1024$'",
          .run = calibrate_gate};
}

}  // namespace tare::cli
