# The client library, purse::client, and its installable package.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

include(cmake/dependencies.cmake)

add_library(purse_client
  src/arguments.cpp src/batcher.cpp src/client.cpp src/connection.cpp src/conninfo.cpp src/decide.cpp
  src/driver.cpp src/lease.cpp src/loan.cpp src/pool.cpp src/retry.cpp src/rows.cpp src/status.cpp
  src/transaction.cpp src/verbs.cpp)
add_library(purse::client ALIAS purse_client)
set_target_properties(purse_client PROPERTIES EXPORT_NAME client POSITION_INDEPENDENT_CODE ON)
target_compile_features(purse_client PUBLIC cxx_std_17)
target_include_directories(purse_client PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(purse_client PUBLIC PkgConfig::purse_pqxx Threads::Threads)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/purse")
write_basic_package_version_file(purseConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS purse_client EXPORT purseTargets)
install(DIRECTORY include/purse TYPE INCLUDE)
install(EXPORT purseTargets NAMESPACE purse:: DESTINATION "${package_dir}")
install(FILES cmake/purseConfig.cmake cmake/dependencies.cmake
  "${CMAKE_CURRENT_BINARY_DIR}/purseConfigVersion.cmake" DESTINATION "${package_dir}")

if(BUILD_TESTING)
  add_executable(purse_demo examples/demo/demo.cpp)
  target_link_libraries(purse_demo PRIVATE purse::client)
  add_subdirectory(examples/coffee_shop)
endif()
