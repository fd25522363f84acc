if(NOT TARE_TESTS)
  return()
endif()

# A test of cycle.pml with these macros defined.
function(_tare_check_model name)
  list(TRANSFORM ARGN PREPEND -D)
  add_test(NAME Model.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check" ${ARGN})
  set_tests_properties(Model.${name} PROPERTIES LABELS plain TIMEOUT 300 SKIP_RETURN_CODE 77
                       ENVIRONMENT "CC=${CMAKE_CXX_COMPILER}")
endfunction()

_tare_check_model(HybridBarrierOnAChain OBJECTS=3 CHAIN)
_tare_check_model(HybridBarrierWithSwitches OBJECTS=2 SWITCHING)
_tare_check_model(HybridBarrierWithAGlobal OBJECTS=2 WITH_GLOBALS)
_tare_check_model(HybridBarrierWithAWeakReference OBJECTS=2 WEAK)
_tare_check_model(InsertionBarrierWithSwitches OBJECTS=2 INSERTION SWITCHING)
_tare_check_model(InsertionBarrierWithAWeakReference OBJECTS=2 INSERTION WEAK)

function(_tare_reject_flaw flaw)
  _tare_check_model(Rejects.${flaw} FLAW=${flaw} ${ARGN})
endfunction()

_tare_reject_flaw(NO_DELETION_SHADE OBJECTS=2)
_tare_reject_flaw(NO_GREY_STACK_SHADE OBJECTS=2)
_tare_reject_flaw(NO_FLUSH_IN_PAUSE OBJECTS=3 CHAIN)
_tare_reject_flaw(NO_RECHECK_IN_PAUSE OBJECTS=2 WEAK)
_tare_reject_flaw(WHITE_ALLOCATION OBJECTS=2)
_tare_reject_flaw(NO_RESCAN OBJECTS=2 INSERTION)
_tare_reject_flaw(NO_NOTE_OF_CHANGE OBJECTS=2 INSERTION SWITCHING)
_tare_reject_flaw(NO_SCAN_BEFORE_RUNNING OBJECTS=2 SWITCHING)
_tare_reject_flaw(NO_HAND_OFF_SHADE OBJECTS=2 WITH_GLOBALS)
_tare_reject_flaw(NO_WEAK_SHADE OBJECTS=2 WEAK)
_tare_reject_flaw(NO_HANDSHAKE_BEFORE_REVIVING OBJECTS=2 WEAK)
