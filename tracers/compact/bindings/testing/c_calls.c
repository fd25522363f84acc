#include "tracers/compact/bindings/testing/c_calls.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define BOTH(...)                                                             \
  do {                                                                        \
    char printed[8192];                                                       \
    errno = ENOENT;                                                           \
    (void)(__extension__ snprintf(printed, sizeof printed, " " __VA_ARGS__)); \
    TARE_PRINTF(module, __VA_ARGS__);                                         \
    expect(printed + 1);                                                      \
  } while (0)

// For a string that has no end, as the sanitizers' snprintf would read past the precision.
#define GIVES(text, ...)            \
  TARE_PRINTF(module, __VA_ARGS__); \
  expect(text)

enum Colour { kRed = -2, kGreen = 7 };

static void formats(tare_module* module, const char* edge, void (*expect)(const char* text)) {
  const struct {
    unsigned mode : 3;
    int offset : 5;
    bool ready : 1;
  } bits = {5, -3, true};
  const char* volatile null = NULL;
  const unsigned char* const bytes = (const unsigned char*)"bytes";
  const enum Colour colour = kRed;
  const uint8_t length = 2;
  char array[] = "array";
  char large[3001];
  memset(large, 'x', sizeof large - 1);
  large[sizeof large - 1] = 0;

  BOTH("");
  BOTH("100%% {plain}\n");
  BOTH("%llx.%llx", 0x10000000abcULL, ~0ULL - 1);
  BOTH("%zu %zd %td %jd %lu", sizeof large, (ptrdiff_t)-1, (ptrdiff_t)-2, INTMAX_MIN, ULONG_MAX);
  BOTH("%hhu %hhd %hu %hd %u %x", (unsigned char)200, (signed char)-3, (unsigned short)65535,
       (short)-4, UINT_MAX, (short)-1);
  BOTH("%d %c %d %lld %d %d", (char)'a', 'b', (signed char)-1, LLONG_MIN, (short)-2, INT_MIN);
  BOTH("%+05d|% d|%-6d|%#x|%#o|%.4d|%*d|%*d|%.*d", 1, 2, 3, 4U, 8U, 5, 4, 6, -4, 7, -1, 8);
  BOTH("%f %.2e %g %a %10.3f %G %Lf", 0.1F, 12345.678, 1e-5, 1.0, -2.5, 1e300, 0.25L);
  BOTH("%u %d %d %d", bits.mode, bits.offset, bits.ready, colour);
  BOTH("%p %p %20p", (void*)module, (void*)NULL, (const void*)&bits);
  BOTH("%s|%-10s|%10s|%.2s|%s", "one", array, "right", array, bytes);
  GIVES("eee 1", "%.*s %d", 3, edge, 1);
  GIVES("eee     ee ee", "%.3s %*.*s %.*s", edge, 6, 2, edge, length, edge + 1);
  GIVES("array||", "%.*s|%.*s|%.s", -1, array, 0, edge + 3, edge + 3);
  BOTH("%s %d %s %llu", array, 1, "caf\xc3\xa9\t", 2ULL);
  BOTH("%s %hhu", array, length);
  BOTH("%.300s %s", large, array);
  BOTH("%s %.3s", null, null);
  BOTH("%d %s %d", 1, large, 2);
  BOTH("open %s: %m, %-30m|", array);
  BOTH("%2$s %1$d %2$.1s", 1, array);
  BOTH("%d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %lld", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12,
       13, 14, 15, 16LL);
  // Under -pedantic, compilers want a void* for %p.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat"
  BOTH("%p %s %p", edge + 3, array, null);
  BOTH("%hhu %hx", 0x1234, -1);
#pragma GCC diagnostic pop
}

static int levels(tare_module* module) {
  int evaluated = 0;
  TARE_PRINTF_AT(module, TARE_LEVEL_DEBUG, "debug %d", ++evaluated);
  TARE_PRINTF_AT(module, TARE_LEVEL_WARNING, "warning %d", ++evaluated);
  TARE_PRINTF_ON_CPU(module, TARE_LEVEL_ERROR, "error %d %s", ++evaluated, "on a CPU");
  TARE_PRINTF_ON_CPU(module, TARE_LEVEL_ERROR, "bare");
  TARE_PRINTF(module, "none %d", ++evaluated);
  return evaluated;
}

static void scopes(tare_module* module) {
  TARE_C_SCOPE(module, __func__);
  for (int round = 0;; ++round) {
    TARE_C_SCOPE(module, "{100%d}");
    if (round == 1) return;
  }
}

static void for_client(tare_module* module, const tare_client* client) {
  TARE_PRINTF_FOR(module, TARE_LEVEL_INFO, client, "%s %d", "read", 7);
}

static void numbered(tare_module* module, unsigned writer, unsigned number) {
  TARE_PRINTF(module, "%u %.*s %u", writer, (int)(number % 4), "abc", number);
}

#ifdef __cplusplus
const CCalls kCallsFromCxx = {formats, levels, scopes, for_client, numbered};
#else
const struct CCalls kCallsFromC = {formats, levels, scopes, for_client, numbered};
#endif
