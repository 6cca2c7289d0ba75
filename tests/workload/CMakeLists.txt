# The seeded workload with its auditor, and the tools that the fault tests use.
# load/ makes the calls, model/ is the contract written a second time, and audit/ holds the one to the other.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(workload_libpq REQUIRED IMPORTED_TARGET libpq)

add_library(workload_connection STATIC calls.cpp connection.cpp)
target_link_libraries(workload_connection PUBLIC PkgConfig::workload_libpq Threads::Threads)

add_executable(purse_workload
  books.cpp calendar.cpp main.cpp run.cpp
  load/chores.cpp load/generator.cpp load/requests.cpp load/sandbox.cpp load/statements.cpp load/worker.cpp
  model/allowances.cpp model/credits.cpp model/debt.cpp model/funds.cpp model/limits.cpp model/statuses.cpp
  model/time.cpp model/verbs.cpp
  audit/audit.cpp audit/journals.cpp audit/keys.cpp audit/pruning.cpp audit/replay.cpp audit/sightings.cpp
  audit/summary.cpp audit/views.cpp)
target_include_directories(purse_workload PRIVATE .)
target_link_libraries(purse_workload PRIVATE workload_connection)

add_executable(purse_witness EXCLUDE_FROM_ALL tools/witness.cpp)
target_link_libraries(purse_witness PRIVATE workload_connection)

add_executable(purse_shopper EXCLUDE_FROM_ALL tools/shopper.cpp)
target_link_libraries(purse_shopper PRIVATE purse::client Threads::Threads)

add_library(disk_faults MODULE EXCLUDE_FROM_ALL tools/disk_faults.cpp)
target_link_libraries(disk_faults PRIVATE ${CMAKE_DL_LIBS})

add_test(NAME every_receipt_of_a_random_load_follows_the_contract
  COMMAND purse_workload --seed 1 --operations 12000 --every-status)
