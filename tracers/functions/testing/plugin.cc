// Built twice, with another NAME, so that two libraries have different functions at one offset.
extern "C" {

[[gnu::noinline]] void NAME() { asm volatile(""); }

void run_plugin() {
  NAME();
  asm volatile("");
}

[[gnu::destructor]] static void unload_plugin() { asm volatile(""); }

}  // extern "C"
