#include "storage/row_places.h"

#include "stats/contention.h"

extern "C" {
#include "port/atomics.h"
#include "storage/shmem.h"
#include "utils/hsearch.h"
}

namespace purse::pg {
namespace {

constexpr long kFew = 64;

struct Remembered {
  uint64 hash;
  ItemPointerData place;
};

// A wallet's hash picks one word. It holds the top of the hash, then the page and the offset, or else 0.
constexpr std::size_t kRoots = std::size_t{1} << 19U;
constexpr unsigned kOffsetBits = 16;
constexpr uint64 kHashPart = ~uint64{0} << 48U;

pg_atomic_uint64* roots = nullptr;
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

void request_roots_memory() { RequestAddinShmemSpace(kRoots * sizeof(*roots)); }

void attach_roots_memory() {
  bool found = false;
  roots = static_cast<pg_atomic_uint64*>(ShmemInitStruct("pg_purse places", kRoots * sizeof(*roots), &found));
  for (std::size_t i = 0; !found && i < kRoots; ++i) pg_atomic_init_u64(&roots[i], 0);
}

void remember_root(const WalletKey& key, ItemPointerData root) {
  if (roots == nullptr) return;
  const uint64 hash = wallet_hash(key);
  const uint64 page = ItemPointerGetBlockNumber(&root);
  pg_atomic_write_u64(&roots[hash % kRoots],
                      (hash & kHashPart) | page << kOffsetBits | ItemPointerGetOffsetNumber(&root));
}

std::optional<ItemPointerData> recall_root(const WalletKey& key) {
  if (roots == nullptr) return std::nullopt;
  const uint64 hash = wallet_hash(key);
  const uint64 word = pg_atomic_read_u64(&roots[hash % kRoots]);
  if (word == 0 || (word & kHashPart) != (hash & kHashPart)) return std::nullopt;
  ItemPointerData root;
  ItemPointerSet(&root, static_cast<BlockNumber>(word >> kOffsetBits), static_cast<OffsetNumber>(word));
  return root;
}

}  // namespace purse::pg
