// Keeps libpqxx's headers, which are slow to compile, out of most test files.
#include "session.hpp"

#include <chrono>
#include <pqxx/pqxx>
#include <thread>

// libpqxx 6.4 drops the PGresult of a statement whose connection broke (connection_base::make_result).
#if PQXX_VERSION_MAJOR < 7
extern "C" const char* __lsan_default_suppressions() { return "leak:PQmakeEmptyPGresult\n"; }
#endif

struct Session::State {
  explicit State(const std::string& conninfo) : connection(conninfo) {}
  pqxx::connection connection;
};

Session::Session(const std::string& conninfo) : state_(std::make_unique<State>(conninfo)) {}

Session::~Session() = default;

std::string Session::run(const std::string& sql) {
  const pqxx::result rows = pqxx::nontransaction(state_->connection).exec(sql);
  return rows.empty() ? "" : rows[0][0].c_str();
}

void wait_until(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("a condition never came true");
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}
