// Reads a status from its SQL name.
#pragma once

#include <purse/types.hpp>
#include <string_view>

namespace purse::detail {

Status to_status(std::string_view name);

}  // namespace purse::detail
