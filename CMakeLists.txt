# The C++ client and, with BUILD_TESTING, the test and benchmark programs. The Makefile builds the extension.
cmake_minimum_required(VERSION 3.21)
project(purse VERSION 0.3.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests, examples and benchmark as well as the client" ON)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  add_compile_options(-Wall -Wextra)
else()
  # A parent project's BUILD_TESTING is about its own tests. This hides it here and leaves the parent's alone.
  set(BUILD_TESTING OFF)
endif()

set(folders client)
if(BUILD_TESTING)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
  list(APPEND folders tests/unit tests/client tests/workload bench)
endif()

foreach(folder IN LISTS folders)
  if(EXISTS "${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt")
    add_subdirectory(${folder})
  endif()
endforeach()
