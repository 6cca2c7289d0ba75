// One thread relays each connection. Of PostgreSQL's protocol it knows only how a reply ends or fails.
#include "proxy.hpp"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <stdexcept>
#include <utility>

#include "session.hpp"

namespace {

constexpr int tick_ms = 10;
constexpr std::size_t ready_for_query_size = 6;

sockaddr_in loopback(int port) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(port);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  return address;
}

int connect_to_server() {
  const sockaddr_in address = loopback(std::stoi(std::getenv("PGPORT")));
  const int server = socket(AF_INET, SOCK_STREAM, 0);
  if (connect(server, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return server;
  close(server);
  return -1;
}

bool readable(int socket) {
  pollfd waiting{socket, POLLIN, 0};
  return poll(&waiting, 1, tick_ms) > 0;
}

// Empty once the peer has closed.
std::string receive(int socket) {
  std::array<char, 65536> buffer;
  const ssize_t size = recv(socket, buffer.data(), buffer.size(), 0);
  return size > 0 ? std::string(buffer.data(), size) : "";
}

void transmit(int socket, const std::string& bytes) {
  const int on = 1;
  setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

bool is_complete(const std::string& reply) {
  return reply.size() >= ready_for_query_size &&
         reply.compare(reply.size() - ready_for_query_size, 5, std::string("Z\0\0\0\5", 5)) == 0;
}

// What a server that logs slow statements sends when a cancel arrives during the commit.
std::string with_cancel(std::string reply) {
  using namespace std::string_literals;
  const std::string fields = "SERROR\0C57014\0Mcanceling statement due to user request\0\0"s;
  return reply.insert(reply.size() - ready_for_query_size,
                      "E\0\0\0"s + static_cast<char>(fields.size() + 4) + fields);
}

}  // namespace

Proxy::Proxy() : listener_(socket(AF_INET, SOCK_STREAM, 0)) {
  if (std::getenv("PGPORT") == nullptr) throw std::runtime_error("run this under scripts/with-cluster");
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_, generic, size) != 0 || listen(listener_, 64) != 0 ||
      getsockname(listener_, generic, &size) != 0) {
    throw std::runtime_error("the proxy cannot listen");
  }
  port_ = ntohs(address.sin_port);
  acceptor_ = std::thread([this] { accept_connections(); });
}

Proxy::~Proxy() {
  stopping_ = true;
  acceptor_.join();
  for (std::thread& relay : relays_) relay.join();
  close(listener_);
}

std::string Proxy::conninfo() const {
  return "host=127.0.0.1 port=" + std::to_string(port_) + " sslmode=disable gssencmode=disable";
}

void Proxy::arm(Fault fault, const std::string& marker) {
  const std::lock_guard lock(mutex_);
  fault_ = fault;
  marker_ = marker;
}

bool Proxy::struck() const {
  const std::lock_guard lock(mutex_);
  return !fault_;
}

void Proxy::deliver_delayed() {
  delivering_ = true;
  wait_until([this] { return !delivering_; });
}

void Proxy::close_connections() {
  closing_ = true;
  wait_until([this] { return open_ == 0; });
  closing_ = false;
}

std::optional<Fault> Proxy::take_fault(const std::string& request) {
  const std::lock_guard lock(mutex_);
  if (request.find(marker_) == std::string::npos) return std::nullopt;
  const std::optional<Fault> fault = fault_;
  fault_.reset();
  return fault;
}

void Proxy::accept_connections() {
  while (!stopping_) {
    if (!readable(listener_)) continue;
    const int client = accept(listener_, nullptr, nullptr);
    ++connections;
    const int server = refusing ? -1 : connect_to_server();
    if (server < 0) {
      close(client);
      continue;
    }
    ++open_;
    relays_.emplace_back([this, client, server] {
      relay(client, server);
      close(client);
      close(server);
      --open_;
    });
  }
}

void Proxy::relay(int client, int server) {
  bool answered = true;  // libpq writes a long request in several pieces
  while (!stopping_ && !closing_) {
    std::array<pollfd, 2> ends{{{client, POLLIN, 0}, {server, POLLIN, 0}}};
    poll(ends.data(), ends.size(), tick_ms);
    if (silent) {
      poll(nullptr, 0, tick_ms);
    } else if (ends[0].revents != 0) {
      const std::string request = receive(client);
      if (request.empty()) return;
      if (const auto fault = take_fault(request)) return strike(*fault, client, server, request);
      if (std::exchange(answered, false)) ++requests;
      transmit(server, request);
    } else if (ends[1].revents != 0) {
      const std::string reply = receive(server);
      if (reply.empty()) return;
      answered = true;
      transmit(client, reply);
    }
  }
}

void Proxy::strike(Fault fault, int client, int server, const std::string& request) {
  if (fault == Fault::cut_before_request) return;
  if (fault == Fault::cut_after_request || fault == Fault::delay_request) shutdown(client, SHUT_RDWR);
  while (fault == Fault::delay_request && !delivering_) {
    if (stopping_) return;
    poll(nullptr, 0, tick_ms);
  }
  transmit(server, request);
  const std::string reply = read_reply(server);
  if (fault == Fault::delay_request) delivering_ = false;
  if (fault == Fault::cut_inside_reply)
    transmit(client, reply.substr(0, reply.size() - ready_for_query_size));
  if (fault == Fault::cancel_after_reply) {
    transmit(client, with_cancel(reply));
    return relay(client, server);
  }
  while (fault == Fault::silence_reply && !stopping_) {
    if (readable(client) && receive(client).empty()) return;
  }
}

std::string Proxy::read_reply(int server) const {
  std::string reply;
  while (!stopping_ && !is_complete(reply)) {
    if (!readable(server)) continue;
    const std::string more = receive(server);
    if (more.empty()) break;
    reply += more;
  }
  return reply;
}
