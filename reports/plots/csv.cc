#include "reports/plots/csv.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/formats/escaping.h"

namespace tare::reports {
namespace {

// The column "kind".
std::string_view name_of(Mark mark) {
  constexpr std::pair<Mark, std::string_view> kKinds[] = {{Mark::kScatter, "observation"},
                                                          {Mark::kClock, "clock"},
                                                          {Mark::kNoise, "noise"},
                                                          {Mark::kNoiseCurve, "noise"},
                                                          {Mark::kBar, "part"},
                                                          {Mark::kOutOfMemory, "out-of-memory"},
                                                          {Mark::kFit, "fit"},
                                                          {Mark::kReference, "reference"},
                                                          {Mark::kColumn, "bucket"},
                                                          {Mark::kSpan, "span"},
                                                          {Mark::kRing, "change"}};
  for (const auto& [each, kind] : kKinds) {
    if (each == mark) return kind;
  }
  return "median";
}

std::string series_csv(const Cells& cells, const std::string& name) {
  Dimensions dimensions{"workload", "tracer", "collector", "probes"};
  std::vector<std::string> columns;
  for (const Cell* cell : cells) {
    if (!cell->input.empty()) add_once(dimensions, "input");
    for (const auto& param : cell->params) add_once(dimensions, param.name);
    for (const auto& column : results::find(cell->series, name)->columns) add_once(columns, column);
  }
  std::string csv = "cell";
  for (const std::string& dimension : dimensions) csv += ',' + csv_field(dimension);
  for (const std::string& column : columns) csv += ',' + csv_field(column);
  csv += '\n';
  for (const Cell* cell : cells) {
    const Series& series = *results::find(cell->series, name);
    std::string lead = csv_field(cell->name);
    for (const std::string& dimension : dimensions)
      lead += ',' + csv_field(setting(*cell, dimension));
    for (const auto& row : series.rows) {
      csv += lead;
      for (const std::string& column : columns) {
        const auto index = static_cast<std::size_t>(
            std::find(series.columns.begin(), series.columns.end(), column) -
            series.columns.begin());
        csv += ',';
        if (index < row.size())
          csv += std::visit([](auto& held) { return csv_field(held); }, row[index]);
      }
      csv += '\n';
    }
  }
  return csv;
}

}  // namespace

std::string plot_csv(const Plot& plot) {
  std::string csv = "x,y,low,high,kind,source,series\n";
  for (const Layer& layer : plot.layers) {
    for (const Point& point : layer.points) {
      csv += fmt::format("{},{},{},{},{},{},{}\n", csv_field(point.x),
                         layer.mark == Mark::kOutOfMemory ? "" : csv_field(point.y),
                         csv_field(point.low), csv_field(point.high), name_of(layer.mark),
                         csv_field(point.source.text()), csv_field(layer.name));
    }
  }
  return csv;
}

std::vector<results::Named<std::string>> series_csvs(const Cells& cells) {
  std::vector<results::Named<std::string>> files;
  for (const Cell* cell : cells) {
    for (const Series& series : cell->series) {
      if (results::find(files, series.name) != nullptr) continue;
      const Cells holders = filter(cells, [&](const Cell& other) {
        return results::find(other.series, series.name) != nullptr;
      });
      files.push_back({series.name, series_csv(holders, series.name)});
    }
  }
  return files;
}

}  // namespace tare::reports
