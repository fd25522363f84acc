// A program that the tests of diagnosis/ build in several ways. ORDER_LAST moves `mix` and changes
// nothing in it, and DIVIDES changes one of its instructions. SLOWER adds work to `scramble`.
#include <cstdio>

volatile double factor = 1.0000001;

#ifdef ORDER_LAST
[[gnu::noinline, gnu::used]] void unrelated() { std::puts("never called"); }
#endif

[[gnu::noinline]] double mix(double value) {
#ifdef DIVIDES
  for (int step = 0; step < 1000; ++step) value = value / factor;
#else
  for (int step = 0; step < 1000; ++step) value = value * factor;
#endif
  return value;
}

[[gnu::noinline]] double scramble(double value) {
#ifdef SLOWER
  constexpr int kSteps = 4000;
#else
  constexpr int kSteps = 1000;
#endif
  for (int step = 0; step < kSteps; ++step) value = value * factor - 1e-7;
  return value;
}

int main(int argc, char** /*argv*/) {
  double value = 1;
  for (int left = argc > 1 ? 100 : 20'000; left > 0; --left) value = scramble(mix(value));
  std::printf("%g\n", value);
}
