find_package(nlohmann_json REQUIRED)

tare_library(results SOURCES json.cc results.cc
             PRIVATE tare::base fmt::fmt nlohmann_json::nlohmann_json)
