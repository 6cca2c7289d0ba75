# What purse::client links, found the same way when it is built and when it is used. Debian's libpqxx has no
# CMake package, so this goes through pkg-config; CMAKE_PREFIX_PATH picks another copy. libpqxx 8 needs C++20.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(purse_pqxx REQUIRED IMPORTED_TARGET GLOBAL libpqxx>=6.4 libpqxx<8 libpq)
