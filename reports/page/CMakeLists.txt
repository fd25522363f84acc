file(READ page.css style_sheet)
file(READ page.js script)
string(SHA256 script_sha256 "${script}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.css page.js)
configure_file(assets.cc.in assets.cc @ONLY)

tare_library(page SOURCES *.cc "${CMAKE_CURRENT_BINARY_DIR}/assets.cc"
             PUBLIC tare::plots tare::model PRIVATE tare::base fmt::fmt)
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/assets.cc"
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

tare_test(page
          SOURCES page_test.cc report_test.cc
          LIBRARIES tare::browser tare::page
          DEPENDS tare)
if(TARE_TESTS)
  tare_library(browser SOURCES testing/browser.cc PUBLIC tare::launch fmt::fmt tare::formats GTest::gtest)
  set_target_properties(tare_browser PROPERTIES EXCLUDE_FROM_ALL ON)
  target_compile_options(tare_browser PRIVATE -O0)
endif()
