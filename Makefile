# The front door. `make && make install` builds and installs the extension for the PostgreSQL that PG_CONFIG
# names, and needs only a compiler and the server headers. `make sql-edition` needs neither.
# docs/development.md describes the other targets.

PG_CONFIG ?= pg_config

# The PGXS build runs in a folder of its own for each PostgreSQL build, so objects are never mixed. A variant
# (lint, sanitize) is the same build with other flags.
pg_config_path = $(or $(abspath $(shell command -v '$(PG_CONFIG)')), \
	$(error $(PG_CONFIG) not found: install PostgreSQL's server headers, or set PG_CONFIG))
pg_major = $(shell '$(pg_config_path)' --version | sed 's/^[^0-9]*\([0-9]*\).*/\1/')
pg_checksum = $(firstword $(shell '$(pg_config_path)' --version --configure | cksum))
extension_build = build/pg$(pg_major)-$(pg_checksum)$(if $(VARIANT),-$(VARIANT))

# PGXS runs in another folder, where a relative path means something else.
MAKEOVERRIDES := $(filter-out PG_CONFIG=% DESTDIR=%,$(MAKEOVERRIDES))

version = $(shell sed -n "s/^default_version *= *'\(.*\)'/\1/p" extension/pg_purse.control)
DIST_DIR ?= .

.NOTPARALLEL:
.PHONY: all install uninstall sql-edition clean dist deb demo psql coffee-shop bench lint \
	test test-full test-versions test-valgrind test-citus

all install uninstall:
	@mkdir -p $(extension_build)
	@$(MAKE) --no-print-directory -C $(extension_build) -f ../../scripts/extension.mk \
		PG_CONFIG='$(pg_config_path)' DESTDIR='$(abspath $(DESTDIR))' version=$(version) $@

sql-edition:
	@mkdir -p build
	scripts/join-sql edition $(version) >build/pg_purse.sql.new && mv build/pg_purse.sql.new build/pg_purse.sql

clean:
	rm -rf build pg_purse-*.zip

dist:
	@git diff --quiet HEAD || echo 'Uncommitted changes are left out of the archive.' >&2
	@rm -rf build/dist && mkdir -p build/dist && git archive HEAD | tar -xC build/dist
	@$(MAKE) -s -C build/dist sql-edition
	git archive --format=zip --prefix=pg_purse-$(version)/ --add-file=build/dist/build/pg_purse.sql \
		-o '$(DIST_DIR)/pg_purse-$(version).zip' HEAD

# The targets below install the Debian packages that they lack, and use throwaway servers of their own.

deb:
	@scripts/build-deb

demo:
	@scripts/run-example purse_demo

coffee-shop:
	@scripts/run-example coffee_shop

psql:
	@scripts/with-cluster psql

bench:
	@bench/run

lint:
	@scripts/lint

test:
	@tests/run

test-full:
	@TEST_TIMEOUT=$${TEST_TIMEOUT:-2400} tests/run release sanitize edition slow

test-versions:
	@PURSE_VERSIONS='16 17 18' TEST_TIMEOUT=3600 tests/run tests/release/postgres_versions.sh

test-valgrind:
	@tests/run --valgrind pgtap

test-citus:
	@tests/citus/run
