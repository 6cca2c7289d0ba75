# The PGXS build of the extension. The top Makefile runs it from a folder under build/, and sets $(version).

root := ../..
sources := $(sort $(wildcard $(root)/extension/*/*.cpp))
updates := $(basename $(notdir $(wildcard $(root)/sql/lists/*--$(version).list)))

MODULE_big = pg_purse
OBJS = $(sources:$(root)/extension/%.cpp=%.o)
EXTENSION = pg_purse
DATA_built = $(patsubst %,pg_purse--%.sql,$(version) $(updates))
SCRIPTS_built = purse-import

# The server's headers are system headers here, so that warnings are about our code only.
PG_CPPFLAGS = -I$(root)/extension -isystem $(shell $(PG_CONFIG) --includedir-server) -idirafter compat
PG_CXXFLAGS = -std=c++17 -O2 -fPIC -Wall -Wextra -Wno-unused-parameter -fvisibility-inlines-hidden \
	-fno-semantic-interposition $(EXTRA_CXXFLAGS)

# Bitcode serves only the JIT's inlining, which gains nothing on these functions and would require clang.
override with_llvm = no
override srcdir = .

PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

# PGXS names the compiler that built the server, which a binary distribution may not ship.
ifeq ($(shell command -v $(firstword $(CXX))),)
CXX = c++
override CXXFLAGS := $(filter-out -fexcess-precision=%,$(CXXFLAGS)) # GCC 12 has it for C only
endif
override COMPILER = $(CXX) $(CXXFLAGS)

# The server loads libraries into one namespace. Hiding C++ symbols at link time works on every version, whereas
# -fvisibility=hidden would also hide the entry points on PostgreSQL 15, whose headers do not mark them.
ifeq ($(PORTNAME),linux)
SHLIB_LINK += -Wl,--version-script=$(root)/scripts/extension.map
endif

$(OBJS): %.o: $(root)/extension/%.cpp $(root)/scripts/extension.mk | compat/xlocale.h
	@mkdir -p $(@D)
	$(CXX) $(CXXFLAGS) $(CPPFLAGS) -MMD -MP -c $< -o $@

# A PostgreSQL 18 built on an old C library, as conda-forge's is, includes a header that glibc 2.26 dropped.
compat/xlocale.h:
	@mkdir -p $(@D)
	echo '#include <locale.h>' >$@

pg_purse.control: $(root)/extension/pg_purse.control
	cp $< $@

purse-import: $(root)/scripts/join-import $(root)/scripts/purse-import $(wildcard $(root)/scripts/import/*)
	$< >$@
	chmod +x $@

# The folders are prerequisites so that removing a file also rebuilds.
$(shlib): $(sort $(dir $(sources)))

$(DATA_built): pg_purse--%.sql: $(root)/scripts/join-sql $(wildcard $(root)/sql/* $(root)/sql/*/* $(root)/sql/*/*/*)
	$< $* >$@

-include $(OBJS:.o=.d)
