// Reads a dump, a flight file or a module, without the program that wrote it.
//
// A reader keeps in memory the dictionary, 32 bytes for each 4 KiB page, and one page for each
// thread and CPU that wrote. Grouping adds 16 MiB and the names of any unnumbered clients, and
// sorts whatever doesn't fit through a temporary file. A trace that is still being written, or that
// comes through a pipe, is first copied to a temporary file too, and so is what is compressed or
// recoded.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/base/function_ref.h"
#include "tracers/compact/reader/trace_model.h"

namespace tare::compact {

class ModuleBase;
class TraceFile;

// Groups come by rising ID, and each is in order of time. Clients that have no ID follow, in
// the order of their first events. Events in no group come last.
enum class Order : std::uint8_t { kByTime, kByTask, kByCpu, kByClient };

using RecordVisitor = FunctionRef<void(const Record&)>;

class Reader {
 public:
  // Checks every page, and reports damage in totals(). Throws UsageError only for a file that can't
  // be read, is not a trace, is of a later version, or has no intact header.
  explicit Reader(const std::string& path);
  // Reads a snapshot of the module. Its writers may go on.
  explicit Reader(const ModuleBase& module);
  explicit Reader(TraceFile file);
  // Reads a file that nothing is writing.
  Reader(TraceFile file, Origin origin);
  Reader(Reader&&) noexcept;
  Reader& operator=(Reader&&) noexcept;
  ~Reader();

  const TraceInfo& info() const noexcept;
  const Totals& totals() const noexcept;
  std::span<const Source> sources() const noexcept;
  // The numbered clients' names, by ID. The name is empty for ID 0, and where the entry is damaged.
  std::span<const std::string> clients() const noexcept;
  // In no particular order. A trace from before version 3 has none.
  std::vector<ThreadInfo> threads() const;

  // Gives a source that has no fields another message and place, such as a function's name for its
  // address. `message` is plain text.
  void rename_source(std::uint32_t index, std::string_view message, std::string file,
                     std::uint32_t line);

  // Visits every readable event, the same way each time. The visitor may throw to stop.
  void read(Order order, RecordVisitor visit) const;

  // Gives the same events as read(Order::kByTime), one at a time. It must not outlive its reader.
  class Cursor {
   public:
    Cursor(Cursor&&) noexcept;
    Cursor& operator=(Cursor&&) noexcept;
    ~Cursor();

    // Null at the end. The record is valid until the next call.
    const Record* next();

   private:
    friend Reader;
    struct Position;
    explicit Cursor(std::unique_ptr<Position> position);

    std::unique_ptr<Position> position_;
  };
  Cursor cursor() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tare::compact
