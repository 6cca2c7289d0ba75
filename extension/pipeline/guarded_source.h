// Lets the rules load from a store. A server error is a longjmp, which must not pass their destructors, so it
// crosses the core as an exception; see server/server.h.
#pragma once

#include "core/source.h"
#include "server/server.h"

namespace purse::pg {

class GuardedSource final : public Source {  // NOLINT(cppcoreguidelines-virtual-class-destructor)
 public:
  explicit GuardedSource(Source& store) : store_(store) {}

  Id next_id() override { return get(&Source::next_id); }
  bool load_order(const WalletKey& wallet, Id id, Order& order) override {
    return get(&Source::load_order, wallet, id, order);
  }
  std::optional<Id> order_with_ref(const WalletKey& wallet, std::string_view ref) override {
    return get(&Source::order_with_ref, wallet, ref);
  }
  void load_holds(const WalletKey& wallet, Moment after, int limit, Vector<Order>& holds) override {
    throw_errors_of([&] { store_.load_holds(wallet, after, limit, holds); });
  }
  Amount held_grant_points(const WalletKey& wallet) override {
    return get(&Source::held_grant_points, wallet);
  }
  void load_credits(const WalletKey& wallet, Sorted order, const CreditKey& after, int limit,
                    Portions& credits) override {
    throw_errors_of([&] { store_.load_credits(wallet, order, after, limit, credits); });
  }
  void load_credit(const WalletKey& wallet, const CreditKey& credit, Portions& credits) override {
    throw_errors_of([&] { store_.load_credit(wallet, credit, credits); });
  }
  void load_credits_of_entry(const WalletKey& wallet, Id id, Portions& credits) override {
    throw_errors_of([&] { store_.load_credits_of_entry(wallet, id, credits); });
  }
  std::optional<Origin> origin_of(std::string_view user_id, Id credit_id) override {
    return get(&Source::origin_of, user_id, credit_id);
  }
  Record record_of_credit(const WalletKey& wallet, Id credit_id) override {
    return get(&Source::record_of_credit, wallet, credit_id);
  }
  std::optional<Record> record_of_grant(const WalletKey& wallet, const CreditKey& credit) override {
    return get(&Source::record_of_grant, wallet, credit);
  }
  void load_pending(const WalletKey& wallet, Moment after, int limit, Vector<Record>& grants) override {
    throw_errors_of([&] { store_.load_pending(wallet, after, limit, grants); });
  }

 private:
  template <typename Answer, typename... Parameters, typename... Arguments>
  Answer get(Answer (Source::*ask)(Parameters...), Arguments&... arguments) {
    Answer answer{};
    throw_errors_of([&] { answer = (store_.*ask)(arguments...); });
    return answer;
  }

  Source& store_;
};

}  // namespace purse::pg
