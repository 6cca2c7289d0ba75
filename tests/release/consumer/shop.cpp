// Credits 10,000 points to a user and orders 7,000, then prints the order's status and the balance.
// Usage: shop CONNECTION_STRING USER_ID

#include <iostream>
#include <purse/purse.hpp>
#include <string>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string user = argv[2];
  purse::Client client(argv[1]);
  client.credit_wallet(user, 10000, "topup-" + user);
  const purse::Receipt receipt = client.place_order(user, 7000, "order-" + user, "hash");
  std::cout << (receipt.status == purse::Status::ok ? "ok" : "declined") << ' ' << receipt.balance.value()
            << '\n';
}
