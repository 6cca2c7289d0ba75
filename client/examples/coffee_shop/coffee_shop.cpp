// A coffee shop's HTTP API on pg_purse. It connects by the PG* environment and listens on loopback only:
// there is no log-in, so anyone who can reach it can top up any user.
//
//   coffee_shop [PORT]      default 8080; 0 picks a free one
//
//   GET  /menu
//   GET  /users/USER/balance
//   POST /users/USER/top-ups             {"amount": 10000}
//   POST /users/USER/orders              {"lines": [{"item": "latte", "quantity": 2}]}
//   POST /users/USER/orders/ID/refunds   {"amount": 450}, or {} for all that is left
//
// Every POST needs an Idempotency-Key header.
#include <httplib.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <purse/purse.hpp>

namespace {

using httplib::Request;
using httplib::Response;
using nlohmann::json;

const std::map<std::string, std::int64_t> menu{{"espresso", 300}, {"latte", 450}, {"mocha", 500}};

void answer(Response& response, int status, const json& body) {
  response.status = status;
  response.set_content(body.dump(-1, ' ', false, json::error_handler_t::replace) + '\n', "application/json");
}

void retry_after(Response& response, purse::Duration pause) {
  const auto seconds = std::max<std::int64_t>(1, std::chrono::ceil<std::chrono::seconds>(pause).count());
  response.set_header("Retry-After", std::to_string(seconds));
}

void answer(Response& response, const purse::Receipt& receipt) {
  json body{{"status", std::string(to_string(receipt.status))}, {"replayed", receipt.replayed}};
  if (receipt.id) body["id"] = *receipt.id;
  if (receipt.amount) body["amount"] = *receipt.amount;
  if (receipt.balance) body["balance"] = *receipt.balance;
  if (receipt.status == purse::Status::busy) retry_after(response, receipt.retry_after);
  answer(response, purse::http_status(receipt.status), body);
}

void answer_exception(const Request& /*request*/, Response& response, const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const purse::InvalidArgument& error) {
    answer(response, 400, {{"status", "bad_request"}, {"error", error.what()}});
  } catch (const json::exception& error) {
    answer(response, 400, {{"status", "bad_request"}, {"error", error.what()}});
  } catch (const purse::Contended&) {
    retry_after(response, {});
    answer(response, 429, {{"status", "busy"}});
  } catch (const purse::Unreachable&) {
    answer(response, 503, {{"status", "unavailable"}, {"error", "nothing was charged"}});
  } catch (const purse::OutcomeUnknown&) {
    answer(response, 503,
           {{"status", "outcome_unknown"}, {"error", "repeat it with the same Idempotency-Key"}});
  } catch (const std::exception& error) {
    std::cerr << "coffee_shop: " << json(error.what()).dump(-1, ' ', false, json::error_handler_t::replace)
              << '\n';
    answer(response, 500, {{"status", "internal_error"}});
  }
}

// Keys are unique in the whole database, so each user gets a space of their own: the path has no other slash.
std::string key_of(const Request& request) {
  const std::string key = request.get_header_value("Idempotency-Key");
  if (key.empty()) throw purse::InvalidArgument("the Idempotency-Key header is required");
  return request.matches[1].str() + '/' + key;
}

json body_of(const Request& request) {
  json body = json::parse(request.body);
  if (!body.is_object()) throw purse::InvalidArgument("the body must be a JSON object");
  return body;
}

std::int64_t whole_number(const json& object, const std::string& name, std::uint64_t most) {
  const json& value = object.at(name);
  if (!value.is_number_unsigned() || value.get<std::uint64_t>() < 1 || value.get<std::uint64_t>() > most) {
    throw purse::InvalidArgument(name + " must be a whole number from 1 to " + std::to_string(most));
  }
  return value.get<std::int64_t>();
}

constexpr std::uint64_t max_amount = 1'000'000'000;
constexpr std::uint64_t max_quantity = 1'000;

// The price comes from the menu, never from the request.
purse::Receipt order(purse::Client& client, const Request& request) {
  purse::Order order{request.matches[1], 0, key_of(request), ""};
  const json body = body_of(request);
  if (!body.at("lines").is_array() || body.at("lines").empty()) {
    throw purse::InvalidArgument("lines must be a list of at least one line");
  }
  json lines = json::array();
  for (const json& line : body.at("lines")) {
    const auto item = menu.find(line.at("item").get<std::string>());
    if (item == menu.end()) throw purse::InvalidArgument(line.at("item").dump() + " is not on the menu");
    const std::int64_t quantity = whole_number(line, "quantity", max_quantity);
    order.amount += item->second * quantity;
    lines.push_back({{"item", item->first}, {"quantity", quantity}});
  }
  order.details = json{{"lines", lines}}.dump();
  order.body_hash = client.body_hash(*order.details);
  return client.place_order(order);
}

purse::Receipt top_up(purse::Client& client, const Request& request) {
  const std::string key = key_of(request);
  return client.credit_wallet(request.matches[1], whole_number(body_of(request), "amount", max_amount), key);
}

purse::Receipt refund(purse::Client& client, const Request& request) {
  purse::Refund refund{request.matches[1], std::stoll(request.matches[2]), key_of(request)};
  const json body = body_of(request);
  if (!body.empty()) refund.amount = whole_number(body, "amount", max_amount);
  return client.refund_order(refund);
}

void add_routes(httplib::Server& server, purse::Client& client) {
  const auto post = [&](const char* path, purse::Receipt (*verb)(purse::Client&, const Request&)) {
    server.Post(path, [&client, verb](const Request& request, Response& response) {
      answer(response, verb(client, request));
    });
  };
  post("/users/([^/]+)/top-ups", top_up);
  post("/users/([^/]+)/orders", order);
  post("/users/([^/]+)/orders/([0-9]{1,18})/refunds", refund);
  server.Get("/menu", [](const Request&, Response& response) { answer(response, 200, menu); });
  server.Get("/users/([^/]+)/balance", [&client](const Request& request, Response& response) {
    const auto wallet = client.get_wallet(request.matches[1]);
    if (!wallet) return answer(response, 404, {{"status", "unknown_wallet"}});
    answer(response, 200, {{"balance", wallet->balance}, {"available", wallet->available}});
  });
  server.set_exception_handler(answer_exception);
  server.set_payload_max_length(16'384);
}

int serve(int port) {
  purse::Options options;
  options.retry.max_attempts = 3;  // the HTTP caller can retry too
  purse::Client client("", options);
  httplib::Server server;
  add_routes(server, client);
  // The library's default, SO_REUSEPORT, would let a second shop share the port unnoticed.
  server.set_socket_options([](socket_t socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });

  const char* host = "127.0.0.1";
  const int bound = port == 0 ? server.bind_to_any_port(host) : server.bind_to_port(host, port) ? port : -1;
  if (bound < 0) throw std::runtime_error("cannot listen on port " + std::to_string(port));
  std::cout << "coffee_shop listens on http://" << host << ':' << bound << std::endl;
  return server.listen_after_bind() ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string port = argc > 1 ? argv[1] : "8080";
  if (argc > 2 || !std::regex_match(port, std::regex("[0-9]{1,5}")) || std::stoi(port) > 65'535) {
    std::cerr << "usage: coffee_shop [PORT]\n";
    return 2;
  }
  try {
    return serve(std::stoi(port));
  } catch (const std::exception& error) {
    std::cerr << "coffee_shop: " << error.what() << '\n';
    return 1;
  }
}
