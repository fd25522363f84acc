// Every row of a comparison, as its pairs come in.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/gate/policy/policy.h"
#include "harness/gate/sampling/estimate.h"
#include "harness/gate/sampling/ledger.h"
#include "harness/gate/sampling/slopes.h"
#include "tare/metric_table.h"

namespace tare::gate {

class Scoreboard {
 public:
  // `shards` machines share the risk of a false alarm.
  Scoreboard(const Comparison& comparison, const Policy& policy, unsigned shards);

  // Adds a pair. A failed run, or checks that differ, make the whole benchmark invalid.
  void record(std::size_t trial, Pair pair);

  std::size_t pairs_of(std::size_t trial) const { return pairs_[trial]; }
  bool is_void(std::size_t trial) const;

  // Judges every row. A sampled row keeps the first verdict that it reaches, as if its sampling had
  // stopped there, and shows the latest bounds that support that verdict. Throws UsageError for a
  // policy that doesn't suit the metrics.
  std::vector<PendingRow> look(Look look);

 private:
  // A benchmark, or the slopes of a sweep.
  struct Account {
    Ledger ledger;
    bool is_compared = true;
    std::optional<std::size_t> lengthens;  // As in Benchmark.
    std::string failure;
    std::vector<PendingRow> pending_rows;
    bool is_stale = false;  // `pending_rows` lack its last pair.
  };
  struct Sweep {
    HeapSweep cells;
    std::vector<std::size_t> trials;  // Those that time its members.
    std::size_t account;
    std::size_t rounds = 0;
  };

  std::string fault_in(std::size_t trial, const Pair& pair);
  std::optional<Metric> slope(const Sweep& sweep, const MetricInfo& metric, Side side) const;
  void extend(Sweep& sweep);
  void refresh(Account& account, Look look);
  void add_budgets(std::vector<PendingRow>& pending_rows, Look look);
  void add_long_budgets(std::vector<PendingRow>& pending_rows, Look look);
  double long_risk(std::size_t rows) const;
  void judge_row(PendingRow& pending, const Account& account, std::size_t rows, Look look);
  void add_notes(PendingRow& pending) const;
  void keep_first_verdict(PendingRow& pending, std::string_view evidence);

  const Comparison& comparison_;
  const Policy& policy_;
  unsigned shards_;
  double alarm_risk_ = kAlarmRisk;  // For one row, before it is split by the kind of evidence.
  std::size_t long_accounts_ = 0;
  std::vector<Account> accounts_;  // The benchmarks in order, then the sweeps.
  std::vector<Sweep> sweeps_;
  std::vector<std::size_t> pairs_;           // Of each trial.
  std::vector<results::Cell> first_checks_;  // Of each trial.
  std::map<std::string, Row> decided_;
};

}  // namespace tare::gate
