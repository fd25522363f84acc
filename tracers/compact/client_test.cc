#include <gtest/gtest.h>

#include <unordered_set>

#include "tracers/compact/testing/support.h"

namespace tare::compact {
namespace {

std::string name_of_client(std::uint64_t number) {
  return "client " + std::to_string(number) + std::string(mix(number) % 20, '.');
}

// Uses up the room for clients' names.
void fill_with_clients(ModuleBase& module) {
  for (int number = 0; module.client(std::to_string(number)).id() != kUnnumberedClient; ++number) {
  }
}

template <class M>
void expect_names_past_the_dictionary() {
  M module({.budget_bytes = 256 * kKiB, .dictionary_bytes = 16 * kKiB});
  constexpr std::uint32_t kEach = 40'000;
  const std::array<std::uint32_t, 2> held_numbers{0, 2 * kEach};
  const Client early = module.client(name_of_client(held_numbers[0]));
  fill_with_clients(module);
  const std::array held{early, module.client(name_of_client(held_numbers[1]))};
  run_threads(2, [&](std::uint32_t thread) {
    for (std::uint32_t number = thread * kEach; number < (thread + 1) * kEach; ++number) {
      const Client client = module.client(name_of_client(number));
      const std::uint32_t other = number % 2;
      if (number % 3 == 0) {
        TARE_TRACE(module.on_cpu(), "{} {}", client, number);
      } else {
        TARE_TRACE(module, "{} {} {} {} {}", held[other], held_numbers[other], client, number, "x");
      }
    }
  });
  const Reader reader(module);
  EXPECT_EQ(reader.totals().damage, Lines{});
  EXPECT_EQ(reader.totals().readable_events + reader.totals().aged_out_events, 2 * kEach);
  EXPECT_GT(reader.totals().readable_events, 2000U);
  reader.read(Order::kByTime, [](const Record& record) {
    ASSERT_EQ(record.client_name, record.values[0].bytes);
    for (std::size_t at = 0; at + 1 < record.values.size(); at += 2) {
      ASSERT_EQ(record.values[at].bytes, name_of_client(record.values[at + 1].bits));
    }
  });
}

TEST(Clients, AnyNumberReadBackWithTheirOwnNames) {
  expect_names_past_the_dictionary<Module>();
  expect_names_past_the_dictionary<BasicModule<Policy{.layout = Layout::kTlv}>>();
}

TEST(Clients, TakeNoRoomFromSources) {
  const auto sources_that_fit = [](bool with_clients) {
    Module module({.dictionary_bytes = kPageBytes});
    if (with_clients) fill_with_clients(module);
    for (std::uint32_t line = 0; line < 200; ++line) {
      Site site{.line = line};
      module.emit(site);
    }
    return Reader(module).totals().readable_events;
  };
  EXPECT_EQ(sources_that_fit(false), kPageBytes / 40);
  EXPECT_EQ(sources_that_fit(true), kPageBytes / 40);
}

TEST(Clients, ThreadsThatRaceForANameGetOneClient) {
  Module module({.dictionary_bytes = 64 * kKiB});
  std::array<std::vector<Client>, 4> clients;
  run_threads(clients.size(), [&](std::uint32_t thread) {
    for (int number = 0; number < 3000; ++number) {
      clients[thread].push_back(module.client(name_of_client(number)));
    }
  });
  for (const std::vector<Client>& others : clients) EXPECT_TRUE(others == clients[0]);
  EXPECT_EQ(std::unordered_set(clients[0].begin(), clients[0].end()).size(), 3000U);
  EXPECT_EQ(clients[0].front().id(), 1);
  EXPECT_EQ(clients[0].back().id(), kUnnumberedClient);
}

TEST(Clients, CastToTheNumberThatAReaderGives) {
  Module module({});
  module.client("first");
  const Client second = module.client("second");
  TARE_TRACE(module, "{}", second);
  const Reader reader(module);
  EXPECT_EQ(reader.clients()[static_cast<std::size_t>(second)], "second");
  EXPECT_EQ(static_cast<std::uint16_t>(second), 2);
  EXPECT_FALSE(static_cast<bool>(Client{}));
}

TEST(Clients, RunPastSixteenBitsOfIds) {
  Module module({.dictionary_bytes = 4 * kMiB});
  fill_with_clients(module);
  for (const char* name : {"65533", "65534", "65535", "65536"}) {
    TARE_TRACE(module, "{}", module.client(name));
  }
  EXPECT_EQ(module.client("65533").id(), 65534);
  EXPECT_EQ(messages(Reader(module)), (Lines{"65533", "65534", "65535", "65536"}));
}

TEST(Clients, WithoutNumbersAreGroupedAndCutAsStringsAre) {
  Module module({.dictionary_bytes = kPageBytes});
  fill_with_clients(module);
  const std::string longest(kMaxClientNameBytes, 'n');
  int number = 0;
  for (const std::string& name : Lines{"zoe", longest + "n", "1", "zoe"}) {
    TARE_TRACE(module, "{} {}", module.client(name), ++number);
  }
  EXPECT_EQ(messages(Reader(module), Order::kByClient),
            (Lines{"1 3", "zoe 1", "zoe 4", longest + "[cut] 2"}));
}

TEST(Clients, NamesThatDoNotFitAnEventAreCutEvenly) {
  Module module({.dictionary_bytes = kPageBytes});
  fill_with_clients(module);
  const std::string name(kMaxClientNameBytes, 'n');
  const Client c = module.client(name);
  TARE_TRACE(module.on_cpu(), "{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}", c, c, c, c, c, c, c, c, c, c, c,
             c, c, c, c, c);
  std::string expected;
  for (int client = 0; client < 16; ++client) expected += std::string(245, 'n') + "[cut]";
  EXPECT_EQ(messages(Reader(module)), Lines{expected});
}

}  // namespace
}  // namespace tare::compact
