// A group puts any verbs on one wallet through one Book.
#include <random>

#include "shop.h"

namespace purse::core {
namespace {

struct Twin final : Shop {
  void TestBody() override {}
};

std::string said(const Receipt& receipt) {
  const Figures figures = receipt.figures.value_or(Figures{});
  std::string text = name(receipt.status);
  for (const auto number : {receipt.id.value_or(0), receipt.amount.value_or(0), figures.balance,
                            figures.available, figures.version, std::int64_t{receipt.replayed ? 1 : 0}}) {
    text += " " + std::to_string(number);
  }
  return text;
}

class Dice {
 public:
  Dice(Shop& shop, unsigned seed) : shop_(shop), random_(seed) {}

  int below(int bound) { return static_cast<int>(random_() % bound); }
  // Later requests may name it.
  void learn(const Receipt& receipt) {
    if (receipt.id) ids_.push_back(*receipt.id);
  }

  Request request() {
    constexpr std::array kVerbs{Verb::place_order,   Verb::hold_order,    Verb::refund_order,
                                Verb::capture_order, Verb::finish_order,  Verb::void_order,
                                Verb::grant_credit,  Verb::credit_wallet, Verb::revoke_credit,
                                Verb::adjust_wallet, Verb::grant_credit,  Verb::hold_order};
    const Verb verb = kVerbs.at(below(kVerbs.size()));
    Request made = shop_.request(verb, verb == Verb::adjust_wallet ? -1 - below(30) : 1 + below(30));
    const Id recent = ids_.at(ids_.size() - 1 - below(std::min<int>(static_cast<int>(ids_.size()), 12)));
    if (about(verb).finds == Finds::by_order) made.order_id = recent;
    if (verb == Verb::revoke_credit || (verb == Verb::adjust_wallet && below(2) == 0))
      made.credit_id = recent;
    if (verb == Verb::revoke_credit) made.claw_back = below(2) == 0;
    if (verb == Verb::place_order || verb == Verb::hold_order)
      made.order_ref = std::string_view("abc").substr(below(4));
    if (verb == Verb::hold_order) made.ttl = 1 + below(10);
    if (verb == Verb::grant_credit) {
      made.priority = below(3);
      made.starts_at = shop_.now + below(4);
      made.expires_at = made.starts_at + 1 + below(12);
    }
    return made;
  }

 private:
  Shop& shop_;
  std::mt19937 random_;
  std::vector<Id> ids_;
};

TEST(Groups, a_group_answers_and_stores_what_its_calls_would_one_by_one) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    Twin together;
    Twin singly;
    Dice dice(together, seed);
    dice.learn(together.credit(50));
    singly.credit(50);
    together.wallet().overdraft = singly.wallet().overdraft = seed % 2 * 40;
    for (int round = 0; round < 60; ++round) {
      singly.now = together.now += dice.below(3);
      std::vector<Request> group(1 + dice.below(8));
      for (Request& request : group) request = dice.request();
      const std::vector<Receipt> receipts = together.batch(group);
      for (std::size_t i = 0; i < group.size(); ++i) {
        ASSERT_EQ(said(receipts.at(i)), said(singly.call(group[i])))
            << "seed " << seed << ", round " << round;
        dice.learn(receipts[i]);
      }
      ASSERT_EQ(together.credits(), singly.credits()) << "seed " << seed << ", round " << round;
    }
    EXPECT_EQ(together.journal, singly.journal) << "seed " << seed;
  }
}

}  // namespace
}  // namespace purse::core
