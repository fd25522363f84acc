// A library that a test loads, traces from and unloads.
#include "tracers/compact/trace.h"

extern "C" void trace_from_plugin(tare::compact::Module& module, int number) {
  TARE_TRACE(module, "plug-in task {}", number);
  TARE_TRACE(module.on_cpu(), "plug-in cpu {}", number);
}
