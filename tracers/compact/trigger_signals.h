// Raises a trigger in each module that has asked for a signal.
#pragma once

namespace tare::compact {

class Triggers;

// Throws UsageError if the signal cannot be caught, or the program has its own handler for it.
void subscribe_to_signal(int number, Triggers& triggers);
// When this returns, no handler is using `triggers`. The handler stays, so that a late signal
// cannot end the process.
void unsubscribe_from_signal(Triggers& triggers) noexcept;

void forget_signal_handlers_after_fork() noexcept;

}  // namespace tare::compact
