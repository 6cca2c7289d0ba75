# The client's tests. They need a server: ctest runs under scripts/with-cluster.
add_library(client_test_support STATIC proxy.cpp session.cpp)
target_link_libraries(client_test_support PUBLIC purse::client)

add_executable(client_tests verbs_test.cpp retry_test.cpp decide_test.cpp lease_test.cpp batcher_test.cpp
  arguments_test.cpp conninfo_test.cpp standby_test.cpp credit_test.cpp subscription_test.cpp)
target_include_directories(client_tests PRIVATE "${PROJECT_SOURCE_DIR}/client/src")
target_link_libraries(client_tests PRIVATE client_test_support GTest::gtest_main)
add_test(NAME client COMMAND client_tests)
set_tests_properties(client PROPERTIES TIMEOUT 600)

# Driven by the scripts that restart a server or promote a standby.
add_executable(client_load load.cpp)
target_link_libraries(client_load PRIVATE client_test_support)
