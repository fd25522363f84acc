#include "harness/measure/agenda.h"

#include <algorithm>

#include "reports/stats/median.h"

namespace tare::measure {
namespace {

enum Rank : std::uint8_t { kLeast, kFirstRounds, kMoreRounds };

// The range of 3 samples holds their median 75 times in 100, and that of 6 at least 95 times.
constexpr std::size_t kFirstRoundsCount = 3;
constexpr std::size_t kRoundsForConfidence = 6;
constexpr double kShareIfWithinReach = 4;
constexpr double kSlowestCompanion = 2;

// Until one has been seen.
constexpr double kSimulationSlowdown = 10;

// As far as the treatments have run.
double seconds_per_round(const Block& block, const Costs& costs) {
  double seconds = 0;
  for (const std::size_t treatment : block) seconds += costs.mean_s(treatment);
  return seconds;
}

}  // namespace

Agenda::Agenda(const Plan& plan, const std::vector<Measurements>& measured, TimeLimit limit)
    : plan_(plan), measured_(measured), limit_(limit), questions_(plan.groups.size()) {}

void Agenda::set_undecided_claims(Strings claims) {
  undecided_claims_ = std::move(claims);
  questions_.assign(questions_.size(), std::nullopt);
}

bool Agenda::is_void(std::size_t cell) const {
  return status_of(plan_.cells[cell], measured_[cell]).status != results::Status::kOk;
}

// Searches come first, as other cells' heaps depend on them. Then come the cells that are furthest
// behind, which after a stop completes the round that it split.
Block Agenda::least_of(std::size_t group) const {
  for (const std::size_t cell : plan_.groups[group]) {
    const PlannedCell& planned = plan_.cells[cell];
    if (planned.searches_heap() && !rounds_done(planned, measured_[cell])) return {cell};
  }
  Block block;
  std::size_t fewest = kMostRepetitions;
  for (const std::size_t cell : plan_.groups[group]) {
    const std::size_t done = measured_[cell].rounds.size();
    if (done > fewest || rounds_done(plan_.cells[cell], measured_[cell])) continue;
    if (done < fewest) block.clear();
    fewest = done;
    block.push_back(cell);
  }
  if (!block.empty()) return block;
  for (const std::size_t cell : plan_.groups[group]) {
    const Measurements& measured = measured_[cell];
    if (!measured.simulation && !is_void(cell) && needs_simulation(plan_.cells[cell], measured)) {
      return {plan_.cells.size() + cell};
    }
  }
  return {};
}

const std::vector<Question>& Agenda::questions_of(std::size_t group) {
  std::optional<std::vector<Question>>& known = questions_[group];
  if (known) return *known;
  known = measure::open_questions(plan_, plan_.groups[group], measured_);
  for (const std::string& claim : undecided_claims_) {
    Question question{.kind = results::OpenQuestion::Kind::kOrder, .rounds = kMostRepetitions};
    for (const std::size_t cell : plan_.groups[group]) {
      if (!contains(plan_.cells[cell].claims, claim) || is_void(cell)) continue;
      question.cells.push_back(cell);
      question.rounds = std::min(question.rounds, measured_[cell].rounds.size());
    }
    if (!question.cells.empty()) known->push_back(std::move(question));
  }
  return *known;
}

Block Agenda::with_companions(const Question& question, std::size_t group, const Costs& costs) {
  double slowest_s = 0;
  for (const std::size_t cell : question.cells) slowest_s = std::max(slowest_s, costs.mean_s(cell));
  Block block = question.cells;
  for (const Question& other : questions_of(group)) {
    const auto is_quick = [&](std::size_t cell) {
      return costs.mean_s(cell) <= kSlowestCompanion * slowest_s;
    };
    if (other.kind != results::OpenQuestion::Kind::kTail &&
        std::ranges::all_of(other.cells, is_quick)) {
      block.insert(block.end(), other.cells.begin(), other.cells.end());
    }
  }
  // So that there is an overhead for nearly every repetition, and a cost for each probe hit.
  for (const std::size_t cell : Block(block)) {
    for (const auto other : {plan_.cells[cell].baseline, plan_.cells[cell].with_idle_probes}) {
      if (other && plan_.cells[*other].cell.is_sequential && !is_void(*other))
        block.push_back(*other);
    }
  }
  std::ranges::sort(block);
  block.erase(std::unique(block.begin(), block.end()), block.end());
  return block;
}

std::vector<Round> Agenda::useful_rounds(const Costs& costs, double elapsed_s) {
  may_be_cut_ = false;
  for (; !has_done_the_least(); ++first_unfinished_) {
    if (Block block = least_of(first_unfinished_); !block.empty()) return {{{block}, kLeast}};
  }
  const double left_s = limit_.seconds - elapsed_s;
  const std::size_t first_rounds = limit_.is_default ? kRoundsForConfidence : kFirstRoundsCount;
  std::vector<Round> rounds;
  may_be_cut_ = true;
  for (std::size_t group = 0; group < plan_.groups.size(); ++group) {
    // Each group offers only its most due round, as working out the companions takes time.
    const Question* chosen = nullptr;
    Round round;
    for (const Question& question : questions_of(group)) {
      const double round_s = seconds_per_round(question.cells, costs);
      Round offer{.rank = kFirstRounds, .had = static_cast<double>(question.rounds)};
      if (question.rounds >= first_rounds) {
        const bool is_within_reach =
            question.rounds < kRoundsForConfidence || question.rounds_needed * round_s <= left_s;
        offer.rank = kMoreRounds;
        offer.had *= round_s / (is_within_reach ? kShareIfWithinReach : 1);
      }
      const bool is_owed =
          limit_.is_default && offer.rank == kFirstRounds &&
          elapsed_s + seconds_per_round(plan_.groups[group], costs) <= limit_.most_s;
      may_be_cut_ = may_be_cut_ && !is_owed;
      if ((round_s >= left_s && !is_owed) || question.rounds >= kMostRepetitions) continue;
      if (chosen == nullptr ||
          std::pair(offer.rank, offer.had) < std::pair(round.rank, round.had)) {
        chosen = &question;
        round = offer;
      }
    }
    if (chosen == nullptr) continue;
    round.blocks = {with_companions(*chosen, group, costs)};
    rounds.push_back(std::move(round));
  }
  return rounds;
}

reports::Progress::State Agenda::progress(const Costs& costs, double elapsed_s) {
  const std::size_t cells = plan_.cells.size();
  std::vector<double> wanted(cells);  // By the open questions.
  for (std::size_t group = 0; group < plan_.groups.size(); ++group) {
    for (const Question& question : questions_of(group)) {
      // A claim has no forecast, so it is taken to need as many rounds again.
      const double rounds =
          question.metric.empty() ? static_cast<double>(question.rounds) : question.rounds_needed;
      for (const std::size_t cell : question.cells) wanted[cell] = std::max(wanted[cell], rounds);
    }
  }
  std::size_t done = 0;
  for (const Measurements& measured : measured_) {
    done += measured.rounds.size() + (measured.simulation ? 1 : 0);
  }
  struct Work {
    double processes = 0;
    double seconds = 0;
  };
  Work least;
  Work more;
  Work owed;  // A default limit gives way for these.
  for (std::size_t cell = 0; cell < cells; ++cell) {
    if (is_void(cell)) continue;
    const PlannedCell& planned = plan_.cells[cell];
    const Measurements& measured = measured_[cell];
    const double each_s = costs.mean_s(cell) > 0 ? costs.mean_s(cell) : costs.mean_s();
    const auto add = [&](Work& work, double processes, double slowdown) {
      work = {work.processes + processes, work.seconds + processes * slowdown * each_s};
    };
    add(least, std::max(planned.repetitions - static_cast<double>(measured.rounds.size()), 0.0), 1);
    if (!measured.simulation && needs_simulation(planned, measured))
      add(least, 1, kSimulationSlowdown);
    const bool is_unseen = planned.cell.is_sequential && measured.rounds.empty();
    add(more, is_unseen ? stats::kLeastSequentialSamples : wanted[cell], 1);
    if (limit_.is_default && (is_unseen || wanted[cell] > 0)) {
      add(owed,
          static_cast<double>(kRoundsForConfidence -
                              std::min(kRoundsForConfidence, measured.rounds.size())),
          1);
    }
  }
  const double room_s = std::max(
      std::max(limit_.seconds - elapsed_s, std::min(owed.seconds, limit_.most_s - elapsed_s)) -
          least.seconds,
      0.0);
  const double share = more.seconds > room_s ? room_s / more.seconds : 1;
  const double left_s = least.seconds + share * more.seconds;
  return {.done = done,
          .total = done + static_cast<std::size_t>(
                              std::max(least.processes + share * more.processes, 1.0)),
          .left_s = costs.mean_s() > 0 ? std::optional(left_s) : std::nullopt};
}

std::vector<results::OpenQuestion> Agenda::open_questions(const Costs& costs) {
  std::vector<results::OpenQuestion> open;
  for (std::size_t group = 0; group < plan_.groups.size(); ++group) {
    for (const Question& question : questions_of(group)) {
      if (question.metric.empty()) continue;  // A claim's evidence says what it lacks.
      const double round_s = seconds_per_round(question.cells, costs);
      open.push_back(
          {question.kind, plan_.cells[question.cells.front()].cell.name,
           question.cells.size() > 1 ? plan_.cells[question.cells.back()].cell.name : "",
           question.metric,
           round_s > 0 ? std::optional(question.rounds_needed * round_s) : std::nullopt});
    }
  }
  return open;
}

}  // namespace tare::measure
