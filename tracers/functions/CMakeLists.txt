# Traces every function of an instrumented program.
