// Sends requests as the SQL that a user would write, and reads the receipts.
#pragma once

#include <vector>

#include "calls.h"
#include "connection.h"

namespace workload {

struct Statement {
  std::vector<Request> requests;
  bool batch = false;
  bool all_or_nothing = false;
  bool undone = false;  // Rolled back, with its savepoint or its whole transaction.
  bool in_savepoint = false;
};

// One receipt for each request. Throws SqlError.
std::vector<Receipt> send(Connection& connection, const Statement& statement);

std::string timestamp(Time time);
// NULL for 0 and for never.
Parameter timestamp_or_null(Time time);
std::string interval(Time duration);
std::string interval(const Schedule& schedule);

}  // namespace workload
