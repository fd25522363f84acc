#pragma once

#include "tare/tracer.h"
#include "tracers/barectf/packet_pool.h"
#include "tracers/support/tick_scale.h"

namespace tare::barectf {

// Reads the packets that format.h describes.
TraceTotals decode(const PacketPool& pool, bool coarse, TickScale& scale, TraceVisitor visit);

}  // namespace tare::barectf
