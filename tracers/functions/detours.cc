#include "tracers/functions/detours.h"

#include <unwind.h>

#include "tracers/functions/slow_path.h"

// The unwinder calls this for each detour that it passes, so the return is recorded on time.
extern "C" [[gnu::used, gnu::visibility("hidden")]] _Unwind_Reason_Code tare_functions_personality(
    int /*version*/, _Unwind_Action actions, _Unwind_Exception_Class /*kind*/,
    _Unwind_Exception* /*exception*/, _Unwind_Context* context) {
  if ((actions & _UA_CLEANUP_PHASE) != 0) tare::functions::end_calls_below(_Unwind_GetCFA(context));
  return _URC_CONTINUE_UNWIND;
}

#define TARE_QUOTED(text) #text
#define TARE_EXPANDED(macro) TARE_QUOTED(macro)

asm(".set .Lgroups, " TARE_EXPANDED(TARE_DETOUR_GROUPS) R"(
  .pushsection .bss
  .balign 64
  .globl tare_functions_targets
  .hidden tare_functions_targets
tare_functions_targets:
  .zero .Lgroups * 64
  .popsection

  .pushsection .text
  .balign 16
  .cfi_startproc
  .cfi_personality 0x1b, tare_functions_personality
  # The unwinder tells frames apart by their CFA, so this one's is where no real frame's can be.
  .cfi_def_cfa %rsp, 4
  .cfi_escape 0x16, 7, 2, 0x77, 0  # The caller's rsp is rsp.
  .cfi_escape 0x10, 16, 24         # The return address is at:
  .cfi_escape 0x77, 0x78, 0x06     #   the detour, which is at rsp - 8;
  .cfi_escape 0x12, 0x3f, 0x21     #   a copy, or 15,
  .cfi_escape 0x33, 0x1c           #   minus 3, which is the address of the group's distance;
  .cfi_escape 0x12, 0x94, 4        #   that distance,
  .cfi_escape 0x08, 32, 0x24       #   shifted left
  .cfi_escape 0x08, 32, 0x26       #   and right to extend its sign,
  .cfi_escape 0x22                 #   and added, which gives the group's targets;
  .cfi_escape 0x16, 0x37, 0x1a     #   plus the detour's low 3 bits,
  .cfi_escape 0x33, 0x24, 0x22     #   times 8.
  .fill 16, 1, 0xcc  # The unwinder looks up the byte before a return address.
  .globl tare_functions_detours
  .hidden tare_functions_detours
  .type tare_functions_detours, @function
tare_functions_detours:
  .set .Lgroup, 0
  .rept .Lgroups
  .fill 7, 1, 0x90
  .byte 0xe9
  .long .Lhandler - . - 4
  .long tare_functions_targets + .Lgroup * 64 - .
  .set .Lgroup, .Lgroup + 1
  .endr
  .cfi_endproc

  # The word below rsp serves as this frame's return address, both before the hook has put the
  # target there and after. A jump leaves the processor's stack of predicted returns in step.
.Lhandler:
  .cfi_startproc
  .cfi_def_cfa_offset 0
  sub $8, %rsp
  .cfi_def_cfa_offset 8
  call tare_functions_on_detour
  add $8, %rsp
  .cfi_def_cfa_offset 0
  jmp *-8(%rsp)
  .cfi_endproc
  .size tare_functions_detours, . - tare_functions_detours
  .popsection
)");
