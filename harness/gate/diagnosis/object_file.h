// A program or shared library on disk: its functions, their code, and their source lines. libdw
// reads it. Addresses are those that the linker gave, before the file was loaded anywhere.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

struct Dwfl;
struct Dwfl_Module;  // NOLINT(readability-identifier-naming): libdw's.

namespace tare::gate {

struct Symbol {
  std::string name;  // As the linker has it.
  std::uint64_t start = 0;
  std::uint64_t size = 0;
};

struct SourcePlace {
  std::string file;  // Empty without debugging information.
  unsigned line = 0;
  // The innermost function that was inlined there, if any. Those of system headers don't count.
  std::string inlined;
};

// A file that can't be read has no symbols.
class ObjectFile {
 public:
  explicit ObjectFile(const std::string& path);

  bool is_x86_64() const;
  std::uint64_t address_of_offset(std::uint64_t file_offset) const;
  // The function or variable that holds the address, or null.
  const Symbol* symbol_at(std::uint64_t address) const;
  // The name of the section that holds it, or empty.
  std::string section_at(std::uint64_t address) const;
  std::span<const unsigned char> code_of(const Symbol& function) const;
  SourcePlace source_of(std::uint64_t address) const;

 private:
  struct End {
    void operator()(Dwfl* session) const;
  };

  std::unique_ptr<Dwfl, End> session_;
  Dwfl_Module* module_ = nullptr;
  std::vector<Symbol> symbols_;  // By start, and then by name.
};

// Opens each file once.
class ObjectFiles {
 public:
  const ObjectFile& operator[](const std::string& path) {
    return files_.try_emplace(path, path).first->second;
  }

 private:
  std::map<std::string, ObjectFile> files_;
};

// The name as the source has it. A compiler's copies of a function, like f.cold, get f's name.
std::string readable_name(const std::string& symbol);

}  // namespace tare::gate
