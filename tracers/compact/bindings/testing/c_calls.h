// Calls of the C interface, which c_calls.c defines once as C11 and once as C++17.
#pragma once

#include "tracers/compact/bindings/c_trace.h"

#ifdef __cplusplus
extern "C" {
#endif

struct CCalls {
  // Traces many formats, and calls expect() with what snprintf makes of each. `edge` is the last 3
  // bytes before memory that can't be read.
  void (*formats)(tare_module* module, const char* edge, void (*expect)(const char* text));
  // Traces at each level, and returns how many arguments were evaluated.
  int (*levels)(tare_module* module);
  void (*scopes)(tare_module* module);
  void (*for_client)(tare_module* module, const tare_client* client);
  void (*numbered)(tare_module* module, unsigned writer, unsigned number);
};

extern const struct CCalls kCallsFromC;
extern const struct CCalls kCallsFromCxx;

#ifdef __cplusplus
}
#endif
