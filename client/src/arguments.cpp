// Turns C++ values into the text that the server reads.
#include <array>
#include <cstdio>
#include <ctime>
#include <purse/errors.hpp>

#include "call.hpp"

namespace purse::detail {

void refuse_nul(const char* name, const std::string& value) {
  if (value.find('\0') != std::string::npos) {
    throw InvalidArgument(std::string(name) + " must not contain a NUL byte");
  }
}

Argument text(const char* name, const std::string& value) {
  refuse_nul(name, value);
  return value;
}

Argument text(const char* name, const Argument& value) { return value ? text(name, *value) : std::nullopt; }

Argument number(std::optional<std::int64_t> value) {
  return value ? Argument(std::to_string(*value)) : std::nullopt;
}

Argument interval(std::optional<Duration> value) {
  return value ? Argument(std::to_string(value->count()) + " milliseconds") : std::nullopt;
}

Argument timestamp(std::optional<Time> value) {
  if (!value) return std::nullopt;
  if (*value == never) return "infinity";
  const auto seconds = std::chrono::floor<std::chrono::seconds>(*value);
  const std::time_t since_epoch = seconds.time_since_epoch().count();
  std::tm utc{};
  gmtime_r(&since_epoch, &utc);
  std::array<char, 96> buffer{};
  std::snprintf(buffer.data(), buffer.size(), "%04d-%02d-%02d %02d:%02d:%02d.%06d+00", utc.tm_year + 1900,
                utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec,
                static_cast<int>((*value - seconds).count()));
  return buffer.data();
}

void Array::separate() {
  if (text_.size() > 1) text_ += ',';
}

void Array::add(const std::string& value) {
  refuse_nul(name_, value);
  separate();
  text_ += '"';
  for (const char byte : value) {
    if (byte == '"' || byte == '\\') text_ += '\\';
    text_ += byte;
  }
  text_ += '"';
  all_null_ = false;
}

void Array::add(const Argument& value) {
  if (value) return add(*value);
  separate();
  text_ += "NULL";
}

void Array::add(std::int64_t value) {
  separate();
  text_ += std::to_string(value);
  all_null_ = false;
}

Argument Array::finish() {
  if (all_null_ && text_.size() > 1) return std::nullopt;
  text_ += '}';
  return std::move(text_);
}

}  // namespace purse::detail
