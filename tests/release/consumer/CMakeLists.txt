# An outside project that uses the client: from a git URL if one is given, or else from an installed package.
cmake_minimum_required(VERSION 3.21)
project(shop LANGUAGES CXX)

if(PURSE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(purse GIT_REPOSITORY "${PURSE_GIT_URL}" GIT_TAG "${PURSE_GIT_TAG}")
  FetchContent_MakeAvailable(purse)
else()
  find_package(purse REQUIRED)
endif()

add_executable(shop shop.cpp)
target_link_libraries(shop PRIVATE purse::client)
