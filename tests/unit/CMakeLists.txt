# The core's rules, without a server.
find_package(GTest REQUIRED)

file(GLOB core_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/extension/core/*.cpp)
add_executable(purse_unit_tests ${core_sources} verbs_test.cpp expiry_test.cpp grants_test.cpp groups_test.cpp heat_test.cpp)
target_compile_features(purse_unit_tests PRIVATE cxx_std_17)
target_include_directories(purse_unit_tests PRIVATE ${PROJECT_SOURCE_DIR}/extension)
target_link_libraries(purse_unit_tests PRIVATE GTest::gtest_main)

include(GoogleTest)
gtest_discover_tests(purse_unit_tests TEST_PREFIX core. DISCOVERY_TIMEOUT 60)
