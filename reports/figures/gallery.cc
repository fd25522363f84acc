#include "reports/figures/gallery.h"

#include "reports/model/missing.h"
#include "runtime/base/files.h"

namespace tare::reports::figures {

Gallery write_gallery(const std::vector<const Claim*>& claims, const Saved& saved,
                      const std::string& dir) {
  Folder folder(dir);
  Gallery gallery{.page = folder.path("index.html")};
  const bool is_complete = results::missing_from(saved.results).empty();
  for (const Claim* claim : claims) {
    Study study = study_of(*claim, saved);
    study.evidence.needs(is_complete, "The run was stopped before all its cells were measured.",
                         "Finish it with `tare figures --resume`.");
    Exhibit exhibit{.claim = claim, .evidence = std::move(study.evidence)};
    for (Plot& plot : study.plots) {
      exhibit.figures.push_back(draw_plot(std::move(plot), folder, gallery.warnings));
      for (const std::string& file : exhibit.figures.back().files) {
        exhibit.files.push_back(folder.path(file));
      }
    }
    gallery.exhibits.push_back(std::move(exhibit));
  }
  write_file_atomically(gallery.page, gallery_html(gallery, saved.results));
  folder.remove_stale();
  return gallery;
}

}  // namespace tare::reports::figures
