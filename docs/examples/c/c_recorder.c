// A pretend file system client that keeps its latest events in a flight file, for `tare decode`.
//
//   cc c_recorder.c $(pkg-config --cflags --libs tare-compact) -o c_recorder
//   ./c_recorder FILE
#include <stdio.h>

#include "tracers/compact/bindings/c_trace.h"

static void look_up(tare_module* trace, const tare_client* client, unsigned long long inode) {
  static const char path[] = "home/alice/notes.txt";
  TARE_C_SCOPE(trace, __func__);
  TARE_PRINTF_FOR(trace, TARE_LEVEL_INFO, client, "lookup %llx.%llx '%.*s'", inode, ~1ULL, 5,
                  path + 5);
  TARE_PRINTF_AT(trace, TARE_LEVEL_DEBUG, "this is below the threshold");
  FILE* const file = fopen(path, "r");
  if (file == NULL) {
    TARE_PRINTF_AT(trace, TARE_LEVEL_ERROR, "cannot open %s: %m", path);
  } else {
    fclose(file);
  }
}

int main(int argc, char** argv) {
  if (argc != 2 || argv[1][0] == '-') {
    fputs("usage: c_recorder FILE\n", stderr);
    return 2;
  }
  tare_options options = tare_default_options();
  options.name = "files";
  options.flight_file = argv[1];
  options.level = TARE_LEVEL_INFO;
  tare_error error;
  tare_module* const trace = tare_module_create(&options, &error);
  if (trace == NULL) {
    fprintf(stderr, "c_recorder: %s\n", error.message);
    return 2;
  }
  const tare_client client = tare_module_client(trace, "mount-1");
  for (unsigned long long inode = 0x1000; inode < 0x1003; ++inode) look_up(trace, &client, inode);
  tare_module_destroy(trace);
  return 0;
}
