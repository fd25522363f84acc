#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <map>
#include <memory>

#include "runtime/base/files.h"
#include "tracers/functions/function_map.h"
#include "tracers/functions/names.h"
#include "tracers/functions/symbol_table.h"

namespace tare::functions {
namespace {

TEST(FunctionNames, LoseTheirManglingAndTheirCopysSuffix) {
  EXPECT_EQ(demangled("_ZN1n1fEi.part.0"), "n::f(int)");
  EXPECT_EQ(demangled("f.constprop.0"), "f");
  EXPECT_EQ(demangled("i"), "i");
  EXPECT_EQ(demangled("_Z!"), "_Z!");
}

TEST(FunctionNames, ABareOneHasNoReturnTypeOrParameters) {
  EXPECT_EQ(bare_name("f"), "f");
  EXPECT_EQ(bare_name("std::pair<int, int> n::f<void (int)>(char) const"), "n::f<void (int)>");
  EXPECT_EQ(bare_name("(anonymous namespace)::f(int)"), "(anonymous namespace)::f");
  EXPECT_EQ(bare_name("A::operator()(int)"), "A::operator()");
  EXPECT_EQ(bare_name("bool n::operator< <int>(A, A)"), "n::operator< <int>");
  EXPECT_EQ(bare_name("operator new(unsigned long)"), "operator new");
}

TEST(FunctionMap, NeverGivesAnotherFunctionsCode) {
  const auto map = std::make_unique<FunctionMap>();
  // These all have one home, so most are dropped.
  const auto crowded = [](std::uint32_t code) { return std::uintptr_t{code} << 22; };
  for (std::uint32_t code = 8; code < 200; ++code) map->set(crowded(code), code);
  for (std::uint32_t code = 8; code < 200; ++code) {
    EXPECT_EQ(map->find(crowded(code)), code < 8 + kMostProbes || code == 199 ? code : kUnknown);
  }
  map->keep_only(crowded(8), crowded(10));
  EXPECT_EQ(map->find(crowded(9)), 9);
  EXPECT_EQ(map->find(crowded(10)), kUnknown);
}

TEST(FunctionMap, HoldsAsManyFunctionsAsThereAreCodes) {
  const auto map = std::make_unique<FunctionMap>();
  const auto address = [](std::uint32_t code) {
    return (std::uintptr_t{code % 3 + 1} << 40) + std::uintptr_t{code / 3} * 16;
  };
  for (std::uint32_t code = 8; code < 0xffff; ++code) map->set(address(code), code);
  for (std::uint32_t code = 8; code < 0xffff; ++code) ASSERT_EQ(map->find(address(code)), code);
}

TEST(SymbolTable, ADamagedFileGivesOnlyItsOwnBytes) {
  const std::string intact = read_file(TARE_TRACED_FOLDER "/hooks-one.so", 1 << 20);
  bool is_found = false;
  for_each_function(intact, [&](std::string_view symbol, std::uintptr_t, std::size_t) {
    is_found = is_found || symbol == "unload_plugin";
  });
  EXPECT_TRUE(is_found);
  EXPECT_TRUE(rc::check([&](const std::vector<std::pair<std::uint16_t, char>>& changes) {
    // The tables are at the end, and the header that finds them is at the start.
    std::string file = intact;
    for (const auto& [place, byte] : changes) {
      file[place % 16 == 0 ? place / 16 % 64 : file.size() - 1 - place % 4096] = byte;
    }
    for_each_function(file, [&](std::string_view symbol, std::uintptr_t, std::size_t) {
      RC_ASSERT(symbol.data() >= file.data());
      RC_ASSERT(symbol.data() + symbol.size() <= file.data() + file.size());
    });
  }));
}

}  // namespace
}  // namespace tare::functions
