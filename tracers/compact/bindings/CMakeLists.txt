# The ways into the tracer from C and from other loggers.
