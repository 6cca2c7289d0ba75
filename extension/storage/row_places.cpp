#include "storage/row_places.h"

#include "stats/contention.h"

extern "C" {
#include "utils/hsearch.h"
}

namespace purse::pg {
namespace {

constexpr long kFew = 64;

struct Remembered {
  uint64 hash;
  ItemPointerData place;
};

MemoryContext memory = nullptr;
HTAB* remembered = nullptr;

void create() {
  static MemoryContextCallback forget{[](void* /*unused*/) { remembered = nullptr; }, nullptr, nullptr};
  memory = AllocSetContextCreate(TopMemoryContext, "pg_purse places", ALLOCSET_SMALL_SIZES);
  HASHCTL shape{};
  shape.keysize = sizeof(uint64);
  shape.entrysize = sizeof(Remembered);
  shape.hcxt = memory;
  remembered = hash_create("pg_purse places", kFew, &shape, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
  MemoryContextRegisterResetCallback(memory, &forget);
}

}  // namespace

void remember_place(const WalletKey& key, ItemPointerData place, bool again) {
  if (remembered == nullptr) create();
  if (hash_get_num_entries(remembered) >= kFew) {
    MemoryContextSetParent(memory, TopTransactionContext);  // the next transaction starts anew
    if (!again) return;
  }
  const uint64 hash = wallet_hash(key);
  *static_cast<Remembered*>(hash_search(remembered, &hash, HASH_ENTER, nullptr)) = {hash, place};
}

std::optional<ItemPointerData> recall_place(const WalletKey& key) {
  if (remembered == nullptr) return std::nullopt;
  const uint64 hash = wallet_hash(key);
  const auto* found = static_cast<Remembered*>(hash_search(remembered, &hash, HASH_FIND, nullptr));
  return found != nullptr ? std::optional(found->place) : std::nullopt;
}

}  // namespace purse::pg
