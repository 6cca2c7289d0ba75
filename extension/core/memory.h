// Containers that allocate only from memory that the caller lends. In the server that is a memory context, so
// nothing leaks when an error skips their destructors.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <memory_resource>
#include <set>
#include <utility>
#include <vector>

namespace purse::core {

using Memory = std::pmr::memory_resource;

// Unlike std::pmr's allocator it has no default, and a copy of a container keeps its memory.
template <typename T>
struct Allocator {
  using value_type = T;

  Allocator(Memory& lent) : memory(&lent) {}
  template <typename U>
  Allocator(const Allocator<U>& other) : memory(other.memory) {}

  T* allocate(std::size_t n) {
    static_assert(alignof(T) <= 8, "the server's memory has no stricter alignment");
    return static_cast<T*>(memory->allocate(n * sizeof(T), alignof(T)));
  }
  void deallocate(T* p, std::size_t n) { memory->deallocate(p, n * sizeof(T), alignof(T)); }

  bool operator==(const Allocator& other) const { return memory == other.memory; }
  bool operator!=(const Allocator& other) const { return memory != other.memory; }

  Memory* memory;
};

template <typename T>
using Vector = std::vector<T, Allocator<T>>;
template <typename T>
using Deque = std::deque<T, Allocator<T>>;
template <typename Key, typename Value, typename Less = std::less<>>
using Map = std::map<Key, Value, Less, Allocator<std::pair<const Key, Value>>>;
template <typename Key, typename Less = std::less<>>
using Set = std::set<Key, Less, Allocator<Key>>;

// A list that someone else owns.
template <typename T>
struct Span {
  const T* begin() const { return items; }
  const T* end() const { return items + count; }
  bool empty() const { return count == 0; }

  const T* items = nullptr;
  std::size_t count = 0;
};

}  // namespace purse::core
