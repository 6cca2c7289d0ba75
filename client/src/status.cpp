// What each status is called, and what it maps to.
#include "status.hpp"

#include <array>
#include <ostream>
#include <purse/errors.hpp>

namespace purse {
namespace {

struct Meaning {
  std::string_view name;
  const char* sqlstate;
  int http;
};

// In the order of Status.
constexpr std::array<Meaning, 15> meanings{{
    {"ok", "00000", 201},
    {"insufficient_funds", "PU001", 402},
    {"unknown_wallet", "PU002", 404},
    {"wallet_frozen", "PU003", 403},
    {"duplicate_order", "PU004", 409},
    {"unknown_order", "PU005", 404},
    {"exceeds_order", "PU006", 422},
    {"wrong_order_state", "PU007", 409},
    {"unknown_recipient", "PU008", 404},
    {"key_conflict", "PU009", 422},
    {"stale_version", "PU010", 409},
    {"busy", "PU011", 429},
    {"batch_aborted", "PU012", 409},
    {"unknown_credit", "PU014", 404},
    {"over_limit", "PU015", 402},
}};

const Meaning& meaning(Status status) { return meanings.at(static_cast<std::size_t>(status)); }

}  // namespace

std::string_view to_string(Status status) { return meaning(status).name; }

std::ostream& operator<<(std::ostream& out, Status status) { return out << to_string(status); }

int http_status(Status status) { return meaning(status).http; }

Receipt require_ok(const Receipt& receipt) {
  if (receipt.status == Status::ok) return receipt;
  const std::string message = "declined: " + std::string(to_string(receipt.status));
  if (receipt.status == Status::busy) throw Contended(message, meaning(receipt.status).sqlstate);
  throw Error(message, meaning(receipt.status).sqlstate);
}

Status detail::to_status(std::string_view name) {
  for (std::size_t i = 0; i < meanings.size(); ++i) {
    if (meanings[i].name == name) return static_cast<Status>(i);
  }
  // Not an Error: the call may well have written something.
  throw std::runtime_error("this client is older than the server's status \"" + std::string(name) + '"');
}

}  // namespace purse
