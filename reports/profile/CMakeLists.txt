tare_library(profile SOURCES call_times.cc flow.cc kw_folder.cc kw_rows.cc profile.cc
             PUBLIC tare::decode PRIVATE fmt::fmt)
