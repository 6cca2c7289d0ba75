// What the verbs ask of Citus itself, once purse.distribute() has sharded the tables.
//
// A statement on one shard is one message to one worker. A write to several would also take locks on whole
// shards until the transaction ends, so work on many users is split by shard.
#pragma once

#include "storage/descriptor.h"

namespace purse::pg {

// The places of a list's items, by the shard of each item's user, and in the list's order within a shard.
using ByShard = Map<std::int64_t, Vector<std::size_t>>;
const ByShard& group_by_shard(const Vector<std::string_view>& users);

// Keeps the user's shard on its node until the transaction ends. Citus does that for a write but not for a
// row lock, which would stay behind on the old node.
void pin_shard(std::string_view user_id);

bool is_on_another_node(std::string_view user_id);

// Raises unless the id is from this node's own range; see purse.take_id_range.
void require_own_id(Id id);

// Rows for one INSERT, which ends in `tail`. That is expanded as a TableStatement is.
class ManyRows {
 public:
  ManyRows(Memory& memory, const Descriptor& table, const char* tail)
      : table_(table), tail_(tail), users_(memory), values_(memory) {}

  // `row` is in the descriptor's order.
  void add(std::string_view user_id, const Value* row);
  // Shard by shard. Stops and returns false once a statement has written fewer rows than it had.
  bool insert() const;

 private:
  std::size_t insert_some(const std::size_t* places, std::size_t count) const;

  const Descriptor& table_;
  const char* tail_;
  Vector<std::string_view> users_;
  Vector<Value> values_;
};

// Above READ COMMITTED, a worker answers only from the transaction's snapshot. These raise 40001 if the row
// is there but unseen.
void require_no_unseen_wallet(const WalletKey& key);
void require_no_unseen_entry(std::string_view user_id, Id id);

}  // namespace purse::pg
