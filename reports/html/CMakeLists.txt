tare_library(html SOURCES collection_findings.cc findings.cc folder.cc markup.cc page.cc report.cc
                          sentences.cc
             PUBLIC tare::results PRIVATE tare::base tare::plots tare::table fmt::fmt)
