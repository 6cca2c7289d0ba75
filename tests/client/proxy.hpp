// A TCP proxy on loopback, in front of the server at PGHOST and PGPORT, that fails on command.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

enum class Fault {
  cut_before_request,  // the server never sees it
  cut_after_request,   // the server runs it, with nobody waiting
  cut_before_reply,    // the server has finished, and the reply is dropped
  cut_inside_reply,    // the rows arrive, but not the message that ends the reply
  delay_request,       // the client is cut off, and the server gets the request at deliver_delayed()
  cancel_after_reply,  // the server has committed, and then reports a cancel
  silence_reply,       // the server runs it, and this connection never answers again
};

class Proxy {
 public:
  Proxy();
  Proxy(const Proxy&) = delete;
  Proxy& operator=(const Proxy&) = delete;
  ~Proxy();

  [[nodiscard]] int port() const { return port_; }
  [[nodiscard]] std::string conninfo() const;

  // The fault strikes once, at the next request that contains `marker`.
  void arm(Fault fault, const std::string& marker);
  [[nodiscard]] bool struck() const;
  void deliver_delayed();  // returns when the server has answered it
  void close_connections();

  std::atomic<bool> refusing{false};  // new connections are closed at once
  std::atomic<bool> silent{false};    // connections, new ones too, stay open and pass nothing on
  std::atomic<int> connections{0};    // accepted so far
  std::atomic<int> requests{0};       // passed on so far

 private:
  void accept_connections();
  void relay(int client, int server);
  void strike(Fault fault, int client, int server, const std::string& request);
  std::optional<Fault> take_fault(const std::string& request);
  std::string read_reply(int server) const;

  int listener_;
  int port_ = 0;
  std::atomic<bool> stopping_{false};
  std::atomic<bool> delivering_{false};
  std::atomic<bool> closing_{false};
  std::atomic<int> open_{0};
  mutable std::mutex mutex_;
  std::optional<Fault> fault_;
  std::string marker_;
  std::vector<std::thread> relays_;
  std::thread acceptor_;
};
