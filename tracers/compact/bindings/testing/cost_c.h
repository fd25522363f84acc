// The loops of cost.cc that are written in C. Each emits `count` events.
#pragma once

#include "tracers/compact/bindings/c_trace.h"

#ifdef __cplusplus
extern "C" {
#endif

void c_empty(tare_module* module, uint32_t count, const char* text, size_t size);
void c_ints(tare_module* module, uint32_t count, const char* text, size_t size);
void c_string(tare_module* module, uint32_t count, const char* text, size_t size);
void c_sized_string(tare_module* module, uint32_t count, const char* text, size_t size);
void c_packet(tare_module* module, uint32_t count, const char* text, size_t size);
void c_packet_on_cpu(tare_module* module, uint32_t count, const char* text, size_t size);

#ifdef __cplusplus
}
#endif

// Runs the event for each n. The compiler may assume nothing of the text from one to the next.
#define TARE_COST_LOOP(...)                        \
  for (uint32_t n = 0; n < count; ++n) {           \
    __asm__ volatile("" : "+r"(text), "+r"(size)); \
    __VA_ARGS__;                                   \
  }
#define TARE_COST_PACKET n, ~n, (uint16_t)n, (uint16_t)(n >> 3), (uint8_t)n, n + 64
