# The front door. `make && make install` builds and installs the extension for the PostgreSQL that PG_CONFIG
# names, and needs only a compiler and the server headers. docs/development.md describes the other targets.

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

.PHONY: all install uninstall clean dist demo psql coffee-shop bench lint test test-full test-citus test-valgrind

all install uninstall:
	@mkdir -p $(extension_build)
	@$(MAKE) --no-print-directory -C $(extension_build) -f ../../scripts/extension.mk \
		PG_CONFIG='$(pg_config_path)' DESTDIR='$(abspath $(DESTDIR))' $@

clean:
	rm -rf build pg_purse-*.zip
