tare_library(html SOURCES findings.cc folder.cc markup.cc page.cc report.cc
             PUBLIC tare::results PRIVATE tare::base tare::plots tare::table fmt::fmt)
