// The databases that runs write to: how they start, and the check that ends every run.
#pragma once

#include <cstdint>
#include <string>

#include "driver/connection.h"
#include "driver/measure.h"

namespace bench {

enum class Schema {
  plain,  // the two tables of baseline.sql
  purse,
  edition,  // the SQL edition
};

// Makes the databases that Books copies. In each schema every wallet starts with one row of
// history, so that no plan is made for an empty table.
void create_templates(const std::string& server, const std::string& baseline_file);
void create_edition_template(const std::string& server, const std::string& edition_file);

// A new copy of a template, dropped with the object.
class Books {
 public:
  Books(std::string server, Schema schema);
  ~Books();
  Books(const Books&) = delete;
  Books& operator=(const Books&) = delete;

  std::string conninfo() const { return server_ + " dbname=" + name_; }
  Connection connect() const { return Connection(conninfo()); }

  // Throws unless the stored orders, and the points gone from the customers' wallets, are exactly these.
  void check_totals(const Sales& acknowledged) const;

  // Throws unless each wallet agrees with its own history.
  void audit() const;

 private:
  std::string server_;
  Schema schema_;
  std::string name_;
};

}  // namespace bench
