// The pg_purse client: include this one header.
//
//   purse::Client client("host=db dbname=shop");
//   purse::Receipt receipt = client.place_order("42", 7000, "order-1", "hash");
#pragma once

#include <purse/batcher.hpp>
#include <purse/client.hpp>
#include <purse/errors.hpp>
#include <purse/types.hpp>
#include <purse/verbs.hpp>
