// A blocking libpq connection that throws on any error.
#pragma once

#include <libpq-fe.h>

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

namespace bench {

class Rows {
 public:
  explicit Rows(PGresult* result) : result_(result, PQclear) {}
  int size() const { return PQntuples(result_.get()); }
  std::string_view text(int row, int column) const { return PQgetvalue(result_.get(), row, column); }
  std::int64_t number(int row, int column) const { return std::stoll(std::string(text(row, column))); }

 private:
  std::unique_ptr<PGresult, void (*)(PGresult*)> result_;
};

class Connection {
 public:
  explicit Connection(const std::string& conninfo);

  Rows run(const std::string& sql);
  std::int64_t number(const std::string& sql) { return run(sql).number(0, 0); }
  void prepare(const char* name, const char* sql);
  Rows call(const char* name, std::initializer_list<const char*> arguments);

 private:
  Rows checked(PGresult* result);

  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_;
};

}  // namespace bench
