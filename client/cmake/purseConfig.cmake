# find_package(purse) gives the target purse::client.
include("${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/purseTargets.cmake")
