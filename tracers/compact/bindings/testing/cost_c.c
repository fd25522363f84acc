#include "tracers/compact/bindings/testing/cost_c.h"

#include <inttypes.h>

void c_empty(tare_module* module, uint32_t count, const char* text, size_t size) {
  TARE_COST_LOOP(TARE_PRINTF(module, "empty"))
}

void c_ints(tare_module* module, uint32_t count, const char* text, size_t size) {
  TARE_COST_LOOP(TARE_PRINTF(module, "%u %u", n, ~n))
}

void c_string(tare_module* module, uint32_t count, const char* text, size_t size) {
  TARE_COST_LOOP(TARE_PRINTF(module, "%" PRIu64 " %u %s", (uint64_t)n, ~n, text))
}

void c_sized_string(tare_module* module, uint32_t count, const char* text, size_t size) {
  TARE_COST_LOOP(TARE_PRINTF(module, "%" PRIu64 " %u %.*s", (uint64_t)n, ~n, (int)size, text))
}

void c_packet(tare_module* module, uint32_t count, const char* text, size_t size) {
  TARE_COST_LOOP(TARE_PRINTF(module, "%x %x %hu %hu %hhu %u", TARE_COST_PACKET))
}

void c_packet_on_cpu(tare_module* module, uint32_t count, const char* text, size_t size) {
  TARE_COST_LOOP(
      TARE_PRINTF_ON_CPU(module, TARE_LEVEL_NONE, "%x %x %hu %hu %hhu %u", TARE_COST_PACKET))
}
