// Lets the rules load from a store. A server error is a longjmp, which must not pass their destructors, so it
// crosses the core as an exception; see server/server.h.
#pragma once

#include "core/source.h"
#include "server/server.h"

namespace purse::pg {

class GuardedSource final : public VerbSource {  // NOLINT(cppcoreguidelines-virtual-class-destructor)
 public:
  explicit GuardedSource(VerbSource& store) : store_(store) {}

  Id next_id() override { return get(&VerbSource::next_id); }
  bool load_order(const WalletKey& wallet, Id id, Order& order) override {
    return get(&VerbSource::load_order, wallet, id, order);
  }
  std::optional<Id> order_with_ref(const WalletKey& wallet, std::string_view ref) override {
    return get(&VerbSource::order_with_ref, wallet, ref);
  }
  void load_holds(const WalletKey& wallet, Moment after, int limit, Vector<Order>& holds) override {
    throw_errors_of([&] { store_.load_holds(wallet, after, limit, holds); });
  }
  Amount held_grant_points(const WalletKey& wallet) override {
    return get(&VerbSource::held_grant_points, wallet);
  }
  void load_free(const WalletKey& wallet, Sorted order, const Place& after, int limit,
                 Vector<Free>& free) override {
    throw_errors_of([&] { store_.load_free(wallet, order, after, limit, free); });
  }
  Amount free_at(const WalletKey& wallet, const Place& place) override {
    return get(&VerbSource::free_at, wallet, place);
  }
  void load_free_of_entry(const WalletKey& wallet, Id id, Vector<Free>& free) override {
    throw_errors_of([&] { store_.load_free_of_entry(wallet, id, free); });
  }
  std::optional<Origin> origin_of(std::string_view user_id, Id credit_id) override {
    return get(&VerbSource::origin_of, user_id, credit_id);
  }
  Grant grant_of_credit(const WalletKey& wallet, Id credit_id) override {
    return get(&VerbSource::grant_of_credit, wallet, credit_id);
  }
  std::optional<Grant> load_grant(const WalletKey& wallet, const GrantId& id) override {
    return get(&VerbSource::load_grant, wallet, id);
  }
  void load_pending(const WalletKey& wallet, Moment after, int limit, Vector<Grant>& grants) override {
    throw_errors_of([&] { store_.load_pending(wallet, after, limit, grants); });
  }

 private:
  template <typename Answer, typename Base, typename... Parameters, typename... Arguments>
  Answer get(Answer (Base::*ask)(Parameters...), Arguments&... arguments) {
    Answer answer{};
    throw_errors_of([&] { answer = (store_.*ask)(arguments...); });
    return answer;
  }

  VerbSource& store_;
};

}  // namespace purse::pg
