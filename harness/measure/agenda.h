// Which rounds a run wants next. In order of rank:
//
//   1. What must be done, whatever the time: fixed repetitions, each cell's first round, and
//      simulations. It goes group after group, so that cells finish all through a run.
//   2. The first few rounds of each open question, without which it has no interval worth showing.
//   3. More rounds for open questions. They share the time, and those that can be settled in the
//      time left get more of it.
//
// A question's round also takes the other open cells of its group, unless they are much slower. So
// most rounds compare every cell, and a slow cell doesn't hold the quick ones back.
#pragma once

#include <optional>
#include <vector>

#include "harness/measure/questions.h"
#include "reports/terminal/progress.h"

namespace tare::measure {

struct TimeLimit {
  double seconds = 0;
  bool is_default = false;  // A default gives way until each interval has 95% confidence,
  double most_s = 1e9;      // but no round is started that would end after this.
};

// A treatment is the index of a cell, or that plus the number of cells for its simulation.
class Agenda {
 public:
  // It refers to `plan` and `measured`, which is in the order of plan.cells.
  Agenda(const Plan& plan, const std::vector<Measurements>& measured, TimeLimit limit);

  // Call it when a cell of the group has a new result.
  void reconsider(std::size_t group) { questions_[group].reset(); }
  void set_undecided_claims(Strings claims);

  std::vector<Round> useful_rounds(const Costs& costs, double elapsed_s);
  // Whether the time limit may cut short the rounds that were last offered.
  bool may_be_cut() const { return may_be_cut_; }
  // Whether everything of the first rank is done.
  bool has_done_the_least() const { return first_unfinished_ == plan_.groups.size(); }

  // Counts the processes that have run, and those that are expected.
  reports::Progress::State progress(const Costs& costs, double elapsed_s);

  const std::vector<Question>& questions_of(std::size_t group);
  std::vector<results::OpenQuestion> open_questions(const Costs& costs);

 private:
  bool is_void(std::size_t cell) const;
  Block least_of(std::size_t group) const;
  Block with_companions(const Question& question, std::size_t group, const Costs& costs);

  const Plan& plan_;
  const std::vector<Measurements>& measured_;
  TimeLimit limit_;
  std::size_t first_unfinished_ = 0;
  bool may_be_cut_ = false;
  Strings undecided_claims_;
  std::vector<std::optional<std::vector<Question>>> questions_;  // By group. Empty if out of date.
};

}  // namespace tare::measure
