# The benchmark's programs. bench/run builds them with -O2 in a folder of their own.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(bench_libraries REQUIRED IMPORTED_TARGET libpq libpqxx hiredis)

add_executable(purse_bench EXCLUDE_FROM_ALL
  main.cpp
  designs/application.cpp designs/client.cpp designs/functions.cpp designs/redis_lock.cpp designs/shop.cpp
  driver/books.cpp driver/connection.cpp driver/disk.cpp driver/load.cpp driver/measure.cpp
  driver/options.cpp driver/rounds.cpp
  sections/throughput.cpp)
target_include_directories(purse_bench PRIVATE .)
target_link_libraries(purse_bench PRIVATE
  purse::client PkgConfig::bench_libraries nlohmann_json::nlohmann_json Threads::Threads)

add_library(slow_flush MODULE EXCLUDE_FROM_ALL slow_flush.cpp)
target_link_libraries(slow_flush PRIVATE ${CMAKE_DL_LIBS})
