#include "harness/counters/events/encoding.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

#include <optional>

#include "harness/counters/events/list.h"
#include "harness/counters/events/open.h"
#include "harness/counters/events/testing.h"
#include "runtime/base/random.h"

namespace tare::counters {
namespace {

using ::testing::HasSubstr;

class Encode : public ::testing::Test, public SampleMachine {
 protected:
  Encoding one(const std::string& name) const { return encode_all(name, host()).at(0); }

  // "TYPE:CONFIG[:CONFIG1][@CPU]" for each event of each counter.
  std::string codes(const std::string& list) const {
    Strings words;
    for (const Encoding& counter : encode_all(list, host())) {
      for (const KernelEvent& event : counter.events) {
        words.push_back(fmt::format("{}:{:x}{}{}", event.type, event.config,
                                    event.config1 != 0 ? fmt::format(":{:x}", event.config1) : "",
                                    event.cpu >= 0 ? fmt::format("@{}", event.cpu) : ""));
      }
    }
    return join(words, " ");
  }

  std::string refusal(const std::string& list) const {
    try {
      encode_all(list, host());
      return "accepted";
    } catch (const UsageError& error) {
      return error.what() + ("; " + error.fix());
    }
  }
};

TEST_F(Encode, GenericNamesAndRawCodes) {
  add_intel_core("cpu", 4);
  EXPECT_EQ(codes(std::string(kDefaultNames)), "0:3 3:10000 0:1 0:0 1:2");
  EXPECT_EQ(codes("branch-misses,ref-cycles,LLC-store-misses,dTLB-loads,node-prefetch-misses,cs"),
            "0:5 0:9 3:10102 3:3 3:10206 1:3");
  EXPECT_EQ(codes("r20d1,r0x1c2,cgroup-switches,perf::branch-misses"), "4:20d1 4:1c2 1:b 0:5");
  EXPECT_THAT(one("cache_misses").note, HasSubstr("cpu/event=0x2e,umask=0x41/"));
  EXPECT_EQ(one("task-clock").unit, "ns");
}

TEST(Meaning, FollowsTheKernelsDriver) {
  const auto meanings = [](const std::function<void(const SampleMachine&)>& set_up) {
    const SampleMachine machine;
    set_up(machine);
    Strings all;
    for (const Encoding& counter : encode_all("cache_misses,l1d_misses,cycles", machine.host())) {
      all.push_back(counter.meaning);
    }
    return join(all, "|");
  };
  const auto of_intel = [&](const char* model) {
    return meanings([&](auto& pc) { pc.add_intel_core("cpu", 4, {{"caps/pmu_name", model}}); });
  };
  const auto of_arm = [&](const char* pmu) {
    return meanings([&](auto& pc) { pc.add_pmu(pmu, 8, {{"cpus", "0-3"}}); });
  };
  EXPECT_EQ(of_intel("icelake"), "last-level misses|L1d replacements|");
  EXPECT_EQ(of_intel("sapphire_rapids"), "last-level misses|L1d demand load misses|");
  EXPECT_EQ(of_intel("newlake"), "last-level misses|L1d misses on newlake|");
  EXPECT_EQ(meanings(&SampleMachine::add_hybrid_cores), of_intel("sapphire_rapids"));
  EXPECT_EQ(meanings(&SampleMachine::add_amd_core), "L2 misses|L1d requests to L2|");
  EXPECT_EQ(of_arm("armv8_pmuv3_0"), "L1d refills|L1d refills|");
  EXPECT_EQ(of_arm("armv8_cortex_a72"), "L1d refills|L1d load refills|");
}

TEST_F(Encode, AnArmCodeThatTheCoreLacksIsNeverOpened) {
  add_pmu(
      "armv8_pmuv3", 8,
      {{"cpus", "0-3"}, {"format/event", "config:0-15"}, {"events/inst_retired", "event=0x0008"}});
  EXPECT_EQ(codes("r8,r42,cache_misses"), "8:8 8:42 0:3");
  for (const char* name : {"r3", "armv8_pmuv3/event=3/"}) {
    EXPECT_THAT(why_uncountable(one(name)), HasSubstr("this core lacks")) << name;
  }
}

TEST_F(Encode, ARefusalInAContainerGivesTheWholeRemedy) {
  const Encoding faults = one("page_faults");
  const auto remedy = [&](int error) {
    const std::string why = why_refused(faults, faults.events.at(0), error, root());
    return why.substr(why.rfind(": ") + 2);
  };
  put("/proc/sys/kernel/perf_event_paranoid", "4");
  EXPECT_EQ(remedy(EACCES), "sudo sysctl kernel.perf_event_paranoid=2");
  put("/.dockerenv", "");
  EXPECT_EQ(remedy(EACCES), "on the host, run sudo sysctl kernel.perf_event_paranoid=2");
  EXPECT_EQ(remedy(EPERM), "start the container with --cap-add PERFMON and, " + remedy(EACCES));
  put("/proc/sys/kernel/perf_event_paranoid", "2");
  EXPECT_EQ(remedy(EPERM), "start the container with --cap-add PERFMON");
}

TEST_F(Encode, ModifiersChooseTheLevels) {
  add_intel_core("cpu", 4);
  add_pmu("msr", 9, {{"format/event", "config:0-63"}, {"events/tsc", "event=0x00"}});
  Strings seen;
  for (const Encoding& counter : encode_all(
           "cycles,cycles:k,r1:ukD,cpu/event=1/k,cs,perf::cs,msr/tsc/,{branches,r2:u}:k", host())) {
    const Modifiers& set = counter.modifiers;
    seen.push_back(fmt::format("{}={}{}{}{}", counter.name, set.user ? "u" : "",
                               set.kernel ? "k" : "", set.hypervisor ? "h" : "",
                               set.pinned ? "D" : ""));
  }
  EXPECT_EQ(join(seen, " "),
            "cycles=u cycles:k=k r1:ukD=ukD cpu/event=1/k=k cs=ukh perf::cs=uk msr/tsc/=ukh "
            "branches:k=k r2:uk=uk");
}

TEST_F(Encode, TermsGoWhereSysfsSays) {
  add_intel_core("cpu", 4, {{"events/open", "event=1,umask=?"}});
  EXPECT_EQ(codes("cpu/event=0xd1,umask=0x20,inv,cmask=2/,cpu/mem-loads/,cpu/mem-loads,ldlat=48/"),
            "4:28020d1 4:1cd:3 4:1cd:30");
  EXPECT_EQ(codes("cpu/open,umask=2/,cpu/config=5,cpu=1/,cpu/cycles/"), "4:201 4:5@1 0:0");
  EXPECT_EQ(one("cpu/event=0xd1,name=l3/").name, "l3");
  EXPECT_THAT(refusal("cpu/open/"), HasSubstr("needs a value for 'umask'"));
  EXPECT_THAT(refusal("cpu/event=0x100/"), HasSubstr("too large for its 8 bits"));
  EXPECT_THAT(refusal("cpu/event=1,name=wall_ns/"), HasSubstr("cannot be named"));
}

TEST_F(Encode, AHybridCpuHasAnEventForEachKindOfCore) {
  add_hybrid_cores();
  EXPECT_EQ(codes("instructions,l1d_misses,r20d1,page-faults"),
            "0:400000001 0:a00000001 3:400010000 3:a00010000 4:20d1 10:20d1 1:2");
  const Encoding both = one("instructions");
  EXPECT_EQ(both.scope, Encoding::Scope::kThreads);
  EXPECT_EQ(both.events[0].pmu + " " + both.events[1].pmu, "cpu_core cpu_atom");
  EXPECT_EQ(codes("cpu_atom/cycles/,cpu/event=1/"), "0:a00000000 4:1 10:1");
  EXPECT_EQ(one("cpu_atom/cycles/").scope, Encoding::Scope::kSomeCores);
}

TEST_F(Encode, AKindOfCoreOutsideTheAffinityMaskIsLeftOut) {
  add_hybrid_cores();
  put("/proc/self/status", "Cpus_allowed:\t2c\nCpus_allowed_list:\t2-3,5");
  EXPECT_EQ(codes("l1d_misses,r20d1,cpu/event=1/,cpu_atom/cycles/"),
            "3:400010000 4:20d1 4:1 0:a00000000");
  for (const char* name : {"cycles", "cpu/event=1/", "cpu_core/cycles/"}) {
    EXPECT_EQ(one(name).scope, Encoding::Scope::kThreads) << name;
  }
  EXPECT_EQ(one("cpu_atom/cycles/").scope, Encoding::Scope::kSomeCores);
  EXPECT_EQ(one("{faults,cycles}").note, "");  // With one kind of core, the group is whole.
  put("/proc/self/status", "Cpus_allowed_list:\t7-8");
  EXPECT_EQ(codes("r20d1"), "4:20d1 10:20d1");
}

TEST_F(Encode, ACpuTermChoosesItsKindOfCore) {
  add_hybrid_cores();
  EXPECT_EQ(codes("cpu/event=1,cpu=9/"), "10:1@9");
  EXPECT_EQ(one("cpu/event=1,cpu=9/").scope, Encoding::Scope::kSomeCores);
  EXPECT_EQ(one("cpu_core/event=1,cpu=9/").unavailable, "its PMU doesn't serve CPU 9");
}

TEST_F(Encode, AGroupThatHasToBeSplitSaysSo) {
  add_hybrid_cores();
  const std::vector<Encoding> group = encode_all("{cycles,branches,faults}", host());
  EXPECT_THAT(group[0].note, HasSubstr("not grouped with faults,"));
  EXPECT_THAT(group[2].note, HasSubstr("not grouped with cycles, branches,"));
  EXPECT_THAT(one("{cpu_core/cycles/,cpu_atom/cycles/}").note, HasSubstr("not grouped"));
  EXPECT_EQ(one("{cycles,branches}").note, one("cycles").note);
}

TEST_F(Encode, WhatHappensOnlyInTheKernelIsNotCountedInUserSpace) {
  put("/sys/kernel/tracing/events/sched/sched_switch/id", "316");
  put("/sys/kernel/tracing/events/syscalls/sys_enter_read/id", "700");
  add_pmu("software", 1);
  add_pmu("kprobe", 6, {{"format/retprobe", "config:0"}});
  add_pmu("uprobe", 7, {{"format/retprobe", "config:0"}});
  for (const char* name :
       {"cs:u", "migrations:u", "cgroup-switches:uh", "{context-switches,cycles}:u", "perf::cs:u",
        "software/config=3/u", "sched:sched_switch:u", "kprobe:vfs_read:u"}) {
    EXPECT_THAT(why_uncountable(one(name)), HasSubstr("only in the kernel")) << name;
  }
  EXPECT_EQ(codes("cs:k,{cs:k}:u,cs:D,faults:u,syscalls:sys_enter_read:u,uprobe:/a:16:u"),
            "1:3 1:3 1:3 1:2 2:2bc 7:0");
}

TEST_F(Encode, AmdSaysWhatStoodForCacheMisses) {
  add_amd_core();
  EXPECT_THAT(one("cache_misses").note, HasSubstr("cpu/event=0x64,umask=0x09/"));
  EXPECT_THAT(one("LLC-load-misses").unavailable, HasSubstr("no generic last-level event"));
  EXPECT_EQ(codes("cpu/event=0x28f,umask=3/"),
            "4:20000038f");  // The event's field is in two parts.
}

TEST_F(Encode, UncoreAndPowerCountTheWholeSystem) {
  add_pmu("power", 11,
          {{"cpumask", "0,28"},
           {"format/event", "config:0-7"},
           {"events/energy-pkg", "event=0x02"},
           {"events/energy-pkg.scale", "2.3283064365386962890625e-10"},
           {"events/energy-pkg.unit", "Joules"}});
  for (const unsigned unit : {0U, 1U}) {
    add_pmu(fmt::format("uncore_imc_{}", unit), 12 + unit,
            {{"cpumask", "0"}, {"format/event", "config:0-7"}, {"events/reads", "event=4"}});
  }
  add_pmu("uncore_imc_free_running_0", 20, {{"cpumask", "0"}});
  EXPECT_EQ(codes("power/energy-pkg/,uncore_imc/reads/,imc/reads/,uncore_imc_1/reads/"),
            "11:2@0 11:2@28 12:4@0 13:4@0 12:4@0 13:4@0 13:4@0");
  const Encoding energy = one("power/energy-pkg/");
  EXPECT_EQ(energy.scale, 0x1p-32);
  EXPECT_EQ(energy.unit, "Joules");
  EXPECT_THAT(energy.note, HasSubstr("whole system"));
  EXPECT_THAT(why_refused(energy, energy.events[0], EACCES), HasSubstr("paranoid=0"));
  EXPECT_THAT(refusal("{power/energy-pkg/,cycles}"), HasSubstr("separate groups"));
  EXPECT_THAT(refusal("energy-pkg"), HasSubstr("power/energy-pkg/"));
}

TEST_F(Encode, WhatTheMachineLacksIsNoError) {
  EXPECT_THAT(one("power/energy-pkg/").unavailable, HasSubstr("no event source 'power'"));
  EXPECT_THAT(one("sched:sched_switch").unavailable, HasSubstr("tracefs can't be read"));
  EXPECT_THAT(one("kprobe:vfs_read").unavailable, HasSubstr("without kprobes"));
  EXPECT_EQ(one("cpu/event=1/").unavailable, kNoPmu);
  const Encoding cycles = one("cycles");
  EXPECT_EQ(why_refused(cycles, cycles.events[0], EACCES), kNoPmu);  // Not a want of privilege.
  add_amd_core();
  EXPECT_THAT(why_refused(one("cycles"), cycles.events[0], EACCES), HasSubstr("not permitted"));
}

TEST_F(Encode, TracepointsProbesAndBreakpoints) {
  put("/sys/kernel/tracing/events/sched/sched_switch/id", "316");
  put("/proc/kallsyms", "0000000000000000 T vfs_read\n0000000000000000 t ext4_sync_fs\t[ext4]");
  add_pmu("kprobe", 6, {{"format/retprobe", "config:0"}});
  add_pmu("uprobe", 7, {{"format/retprobe", "config:0"}});
  EXPECT_EQ(codes("sched:sched_switch,kprobe:vfs_read,kretprobe:ext4_sync_fs,uretprobe:/a/b:0x10,"
                  "mem:0x1000/8:w:u"),
            "2:13c 6:0 6:1 7:1 5:0:1000");
  EXPECT_TRUE(one("sched:sched_switch").modifiers.kernel);
  EXPECT_EQ(one("kprobe:vfs_read+4").events[0].probed, "vfs_read");
  EXPECT_EQ(one("kprobe:vfs_read+4").events[0].config2, 4U);
  EXPECT_EQ(one("mem:0x1000/8:w").events[0].breakpoint_type, HW_BREAKPOINT_W);
  EXPECT_EQ(one("mem:0x1000/8:w").events[0].config2, 8U);
  EXPECT_THAT(refusal("sched:sched_swich"), HasSubstr("are: sched:sched_switch"));
  EXPECT_THAT(refusal("kprobe:vfs_raed"), HasSubstr("are: vfs_read"));
  EXPECT_THAT(refusal("uprobe:self:maain"), HasSubstr("are: main"));
  EXPECT_THAT(refusal("uprobe:" + root() + "/proc/kallsyms:f"), HasSubstr("64-bit ELF"));
  EXPECT_THAT(refusal("mem:0x1000/3"), HasSubstr("cannot read the counter"));
}

TEST_F(Encode, AMisspeltNameGetsTheNearest) {
  add_intel_core("cpu", 4);
  EXPECT_THAT(refusal("cycles,cache_mises"),
              HasSubstr("no counter 'cache_mises'; the nearest are: cache_misses, cache-misses"));
  EXPECT_THAT(refusal("cycels:u"), HasSubstr("cycles"));
  EXPECT_THAT(refusal("cycles:z"), HasSubstr("cannot have the modifiers 'z'"));
  EXPECT_THAT(refusal("cpu/umsk=1/"), HasSubstr("are: umask"));
  EXPECT_THAT(refusal("cpo/event=1/"), HasSubstr("are: cpu"));
}

TEST_F(Encode, GroupsAndRepeats) {
  Strings seen;
  for (const Encoding& counter : encode_all("cs,{cycles,branches},cs,{cycles,faults}", host())) {
    seen.push_back(fmt::format("{}={}", counter.name, counter.group));
  }
  EXPECT_EQ(join(seen, " "), "cs=0 cycles=2 branches=2 cycles#2=3 faults=3");
  for (const char* list : {"{cs", "cs}", "{cs,{faults}}", "{}", "cs,,cs", "cs,", "cpu/event=1",
                           "{cs}u", "a{cs}", "{cpu/a}/"}) {
    EXPECT_THAT(refusal(list), HasSubstr("at character")) << list;
  }
}

#ifdef __x86_64__
// libpfm4 reads the variable once, so each model needs a process of its own.
TEST(Libpfm, EncodesForAForcedModel) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto print_codes = [](const char* model, const char* list, bool with_tracefs = false) {
    std::optional<SampleMachine> machine(std::in_place);
    if (with_tracefs) machine->put("/sys/kernel/tracing/events/sched/sched_switch/id", "316");
    setenv("LIBPFM_FORCE_PMU", model, 1);
    try {
      for (const Encoding& counter : encode_all(list, machine->host())) {
        fmt::print(stderr, "{}:{:x}:{:d};", counter.events[0].type, counter.events[0].config,
                   counter.modifiers.kernel);
      }
    } catch (const UsageError& error) {
      fmt::print(stderr, "{}", error.fix());
    }
    machine.reset();
    _exit(0);
  };
  const auto fine = ::testing::ExitedWithCode(0);
  for (const char* model : {"skl", "icx", "spr"}) {
    EXPECT_EXIT(print_codes(model, "MEM_LOAD_RETIRED:L3_MISS,MEM_LOAD_RETIRED.L3_MISS:c=2:k"), fine,
                "^4:20d1:0;4:20020d1:1;$");
  }
  EXPECT_EXIT(print_codes("amd64_fam19h_zen3", "RETIRED_INSTRUCTIONS"), fine, "^4:c0:0;$");
  EXPECT_EXIT(print_codes("skl", "mem_load_retired:l3_mis"), fine, "are: MEM_LOAD_RETIRED:L3_MISS");
  for (const char* name : {"mem_load_retired:l3_mis", "mem_load_retird:l3_miss"}) {
    EXPECT_EXIT(print_codes("skl", name, true), fine, "are: MEM_LOAD_RETIRED:L3_MISS");
  }
}
#endif

TEST(CounterList, SplitsWhatWasJoined) {
  const Strings names{"cycles",       "r1a:uk",       "cpu/event=0xd1,umask=0x20/k", "a/b,c,d=1/",
                      "mem:0x10/8:w", "skl::A:B:c=1", "uprobe:/lib/x.so:f",          "uprobe:/a:f"};
  Random random(1);
  const auto any_name = [&] {
    return names[random.below(static_cast<std::uint32_t>(names.size()))];
  };
  for (int round = 0; round < 2000; ++round) {
    Strings items(1 + random.below(5));
    for (std::string& item : items) {
      Strings members(random.below(4));
      for (std::string& member : members) member = any_name();
      const char* after = random.below(2) == 0 ? ":u" : "";
      item = members.empty() ? any_name() : fmt::format("{{{}}}{}", join(members, ","), after);
      if (!members.empty()) {
        ASSERT_EQ(parse_group(item).members, members);
      }
    }
    ASSERT_EQ(split_list(join(items, random.below(2) == 0 ? "," : " , ")), items);
  }
}

TEST_F(Encode, AnyTextIsEncodedOrRefused) {
  add_hybrid_cores();
  const Host machine = host();
  const Strings pieces{",", ",",  "/",      "/",     ":",   "{",    "}",     "=",        " ",
                       "u", "r1", "cycles", "event", "cpu", "0x10", "mem:1", "cpu/inv/", "uprobe:"};
  Random random(2);
  int accepted = 0;
  for (int round = 0; round < 600; ++round) {
    std::string list;
    for (std::uint32_t left = 1 + random.below(6); left > 0; --left) {
      list += pieces[random.below(static_cast<std::uint32_t>(pieces.size()))];
    }
    try {
      const Strings items = split_list(list);
      ASSERT_EQ(split_list(join(items, ",")), items) << list;
      for (const Encoding& counter : encode_all(list, machine)) {
        ASSERT_FALSE(counter.name.empty() ||
                     (counter.events.empty() && counter.unavailable.empty()))
            << list;
      }
      ++accepted;
    } catch (const UsageError& error) {
      ASSERT_STRNE(error.what(), "") << list;
    }
  }
  EXPECT_GT(accepted, 10);
}

}  // namespace
}  // namespace tare::counters
