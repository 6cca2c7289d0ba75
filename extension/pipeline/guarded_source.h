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
  std::optional<Grant> load_grant(const WalletKey& wallet, const GrantId& id) override {
    return get(&VerbSource::load_grant, wallet, id);
  }
  void load_pending(const WalletKey& wallet, Moment after, int limit, Vector<Grant>& grants) override {
    throw_errors_of([&] { store_.load_pending(wallet, after, limit, grants); });
  }
  Time period_start(const Schedule& schedule, std::int64_t period) override {
    return get(&VerbSource::period_start, schedule, period);
  }
  void load_owed(const WalletKey& wallet, Age after, int limit, Vector<Debt>& debts) override {
    throw_errors_of([&] { store_.load_owed(wallet, after, limit, debts); });
  }
  void load_debts_of(const WalletKey& wallet, Owner owner, const GrantId& owner_id,
                     std::int64_t after_version, Vector<Debt>& debts) override {
    throw_errors_of([&] { store_.load_debts_of(wallet, owner, owner_id, after_version, debts); });
  }
  Placement placement_of(const WalletKey& wallet, Id order_id) override {
    return get(&VerbSource::placement_of, wallet, order_id);
  }
  std::string_view asset_of_credit(std::string_view user_id, Id credit_id) override {
    return get(&VerbSource::asset_of_credit, user_id, credit_id);
  }
  void load_grants_of_credit(const WalletKey& wallet, Id credit_id, Vector<Grant>& grants) override {
    throw_errors_of([&] { store_.load_grants_of_credit(wallet, credit_id, grants); });
  }
  void load_category(const WalletKey& wallet, std::string_view category, Time after,
                     Vector<Grant>& grants) override {
    throw_errors_of([&] { store_.load_category(wallet, category, after, grants); });
  }
  void load_allowances(const WalletKey& wallet, Vector<Allowance>& allowances) override {
    throw_errors_of([&] { store_.load_allowances(wallet, allowances); });
  }
  Amount granted_since(const WalletKey& wallet, std::string_view name, Time since) override {
    return get(&VerbSource::granted_since, wallet, name, since);
  }
  void read_tags(const void* details, Vector<Tag>& tags) override {
    throw_errors_of([&] { store_.read_tags(details, tags); });
  }
  void load_limits(const WalletKey& wallet, const Tag& tag, Vector<Limit>& limits) override {
    throw_errors_of([&] { store_.load_limits(wallet, tag, limits); });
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
