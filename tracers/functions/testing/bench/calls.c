// Makes a million calls, and prints the nanoseconds for each, in the quickest tenth of them.
//   one     an empty function, again and again
//   many    4,096 functions in a random order, each of which calls one more
//   clock   no call, but two readings of the clock
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define STAY __asm__ volatile("" ::: "memory")
#ifdef __clang__
#define TRACED __attribute__((noinline))
#else
#define TRACED __attribute__((noipa))
#endif

#define TIMES_4(each, n) each(n##0) each(n##1) each(n##2) each(n##3)
#define TIMES_16(each, n) \
  TIMES_4(each, n##0) TIMES_4(each, n##1) TIMES_4(each, n##2) TIMES_4(each, n##3)
#define TIMES_64(each, n) \
  TIMES_16(each, n##0) TIMES_16(each, n##1) TIMES_16(each, n##2) TIMES_16(each, n##3)
#define TIMES_256(each, n) \
  TIMES_64(each, n##0) TIMES_64(each, n##1) TIMES_64(each, n##2) TIMES_64(each, n##3)
#define TIMES_1024(each, n) \
  TIMES_256(each, n##0) TIMES_256(each, n##1) TIMES_256(each, n##2) TIMES_256(each, n##3)
#define TIMES_4096(each) \
  TIMES_1024(each, 0) TIMES_1024(each, 1) TIMES_1024(each, 2) TIMES_1024(each, 3)

TRACED void leaf(void) { STAY; }

#define DEFINE(n)          \
  TRACED void f##n(void) { \
    leaf();                \
    STAY;                  \
  }
#define LIST(n) f##n,
TIMES_4096(DEFINE)
void (*const functions[])(void) = {TIMES_4096(LIST)};

enum { kRounds = 10, kCalls = 100000 };

int main(int count, char** arguments) {
  if (count != 2) return 2;
  double least_ns = 1e18;
  unsigned random = 1;
  for (int round = 0; round < kRounds; ++round) {
    struct timespec start;
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (strcmp(arguments[1], "one") == 0) {
      for (int call = 0; call < kCalls; ++call) leaf();
    } else if (strcmp(arguments[1], "many") == 0) {
      for (int call = 0; call < kCalls; call += 2) {
        random = random * 1664525 + 1013904223;
        functions[random >> 20]();
      }
    } else {
      for (int call = 0; call < kCalls; ++call) __asm__ volatile("rdtsc; rdtsc" ::: "rax", "rdx");
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    const double ns = (end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec);
    if (ns < least_ns) least_ns = ns;
  }
  printf("%.3f\n", least_ns / kCalls);
  return 0;
}
