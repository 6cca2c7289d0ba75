# An HTTP service on the client. Debian's cpp-httplib is a compiled library that pkg-config describes.
find_package(nlohmann_json 3 REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

add_executable(coffee_shop coffee_shop.cpp)
target_link_libraries(coffee_shop PRIVATE purse::client PkgConfig::httplib nlohmann_json::nlohmann_json)
