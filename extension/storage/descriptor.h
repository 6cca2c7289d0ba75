// How the code knows a table: by a list of column names, which it looks up in the database.
//
// In C++ a row's values are always in the order of that list, wherever the columns stand in the table.
#pragma once

#include "server/sql.h"

namespace purse::pg {

enum class Role : std::uint8_t {
  key,
  hint,  // follows the key, and is looked up with it in SQL, but is not in the primary key
  data,
  setting,  // written apart from the data, as a DBA's trigger may change it during a call
  unread,   // only ever written
};

struct Column {
  const char* name;
  Oid type;
  Role role = Role::data;
};

enum class Write : std::uint8_t { remove, replace, add };

class Descriptor;

// SQL in which these stand for parts of the table's description. Declare it static.
//
//   {table}            its name
//   {columns}          every column, for a SELECT
//   {names} {values}   the columns, and their parameters
//   {key} {key_names}  "a = $1 AND b = $2" and "a, b", of the key; the first has the hints too
//   {data} {settings}  "c = $3, d = $4", of the columns with that role
//   {merge}            "c = excluded.c, d = excluded.d", of the data
struct TableStatement {
  const Descriptor& table;
  const char* text;
  Statement expanded{nullptr};

  Statement& statement();
};

class Descriptor {
 public:
  template <std::size_t N>
  Descriptor(const char* name, const std::array<Column, N>& columns)
      : name_(name), columns_{columns.data(), N} {
    static_assert(N <= kMostParameters);
  }

  // Looks the table and its columns up. Raises 55000 if one is missing, or has another type.
  void bind();

  const char* name() const { return name_; }
  Span<Column> columns() const { return columns_; }
  Oid oid() const { return oid_; }
  // The column's place in the table, from 0.
  int place(std::size_t column) const { return places_[column]; }
  // A column that is not in the list, or null.
  const char* foreign_column() const {
    return foreign_column_.data[0] == '\0' ? nullptr : foreign_column_.data;
  }

  // See TableStatement.
  const char* expand(std::string_view text) const;

 private:
  const char* name_;
  Span<Column> columns_;
  Oid oid_ = InvalidOid;
  std::array<int16, kMostParameters> places_{};
  NameData foreign_column_{};
};

template <std::size_t N>
Span<Value> span_of(const std::array<Value, N>& values) {
  return {values.data(), N};
}

// A row of NULLs, to be filled in.
template <typename Table>
typename Table::Values blank_row() {
  typename Table::Values values;
  for (std::size_t i = 0; i < values.size(); ++i) values[i].type = Table::kColumns[i].type;
  return values;
}

}  // namespace purse::pg

// Makes a struct from a list of COLUMN(name, type[, role]). Name::a_column is that column's place in the
// list.
#define PURSE_COLUMN_PLACE(name, ...) name,
#define PURSE_COLUMN(name, ...) Column{#name, __VA_ARGS__},
#define PURSE_TABLE(Name, sql_name, COLUMNS)                                    \
  struct Name {                                                                 \
    enum : std::uint8_t { COLUMNS(PURSE_COLUMN_PLACE) count };                  \
    using Values = std::array<Value, count>;                                    \
    static constexpr std::array<Column, count> kColumns{COLUMNS(PURSE_COLUMN)}; \
    static inline Descriptor table{sql_name, kColumns};                         \
  }
