#include "storage/row_places.h"

#include "stats/contention.h"

extern "C" {
#include "utils/hsearch.h"
}

namespace purse::pg {
namespace {

struct Remembered {
  uint64 hash;
  uint64 generation;
  Places places;
};

HTAB* remembered = nullptr;  // lives as long as the transaction

void create() {
  static MemoryContextCallback forget{[](void* /*unused*/) { remembered = nullptr; }, nullptr, nullptr};
  HASHCTL shape{};
  shape.keysize = sizeof(uint64);
  shape.entrysize = sizeof(Remembered);
  shape.hcxt = TopTransactionContext;
  remembered = hash_create("pg_purse wallet versions", 16, &shape, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
  MemoryContextRegisterResetCallback(TopTransactionContext, &forget);
}

}  // namespace

void remember_version(const WalletKey& key, uint64 generation, const Places& places) {
  if (remembered == nullptr) create();
  const uint64 hash = wallet_hash(key);
  *static_cast<Remembered*>(hash_search(remembered, &hash, HASH_ENTER, nullptr)) = {hash, generation, places};
}

const Places* recall_version(const WalletKey& key, uint64 generation) {
  if (remembered == nullptr) return nullptr;
  const uint64 hash = wallet_hash(key);
  const auto* found = static_cast<Remembered*>(hash_search(remembered, &hash, HASH_FIND, nullptr));
  return found != nullptr && found->generation == generation ? &found->places : nullptr;
}

}  // namespace purse::pg
