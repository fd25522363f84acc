// Runs LLVM XRay's flight-data recorder for the whole of a program, in 4 MiB, and then writes its
// log. By default it would drop every call that is shorter than 5 us.
#if __has_include(<xray/xray_log_interface.h>)
#include <xray/xray_interface.h>
#include <xray/xray_log_interface.h>

#include <cstdlib>

[[gnu::constructor]] static void start_recorder() {
  if (__xray_log_select_mode("xray-fdr") != XRAY_REGISTRATION_OK ||
      __xray_log_init_mode("xray-fdr",
                           "func_duration_threshold_us=0:buffer_size=65536:buffer_max=64:"
                           "grace_period_ms=0") != XRAY_LOG_INITIALIZED ||
      __xray_patch() != SUCCESS) {
    std::abort();
  }
  // Before the main thread's own state is destroyed.
  thread_local const struct Flusher {
    ~Flusher() {
      __xray_log_finalize();
      __xray_log_flushLog();
    }
  } flusher;
}
#endif
