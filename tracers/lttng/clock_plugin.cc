// The LTTNG_UST_CLOCK_PLUGIN of the daemons, which stamp packets too and so need the subject's
// clock.
#include <lttng/ust-clock.h>

#include <cstring>

#include "tracers/lttng/clock_override.h"

extern "C" void lttng_ust_clock_plugin_init() {
  lttng_ust_trace_clock_set_read64_cb([] { return tare::read_ticks(); });
  lttng_ust_trace_clock_set_freq_cb(tare::lttng::clock_rate);
  lttng_ust_trace_clock_set_name_cb(tare::lttng::clock_name);
  lttng_ust_trace_clock_set_description_cb(tare::lttng::clock_description);
  // liblttng-ust takes a clock without it, but the session daemon crashes without it.
  lttng_ust_trace_clock_set_uuid_cb([](char* uuid) {
    std::memcpy(uuid, "7a4e0000-71c5-4000-8000-000000000001", LTTNG_UST_UUID_STR_LEN);
    return 0;
  });
  lttng_ust_enable_trace_clock_override();
}
