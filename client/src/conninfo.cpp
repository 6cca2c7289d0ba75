// Parses a connection string with libpq, and writes it out again with the client's defaults.
#include "conninfo.hpp"

#include <libpq-fe.h>

#include <map>
#include <memory>
#include <purse/errors.hpp>
#include <vector>

#include "call.hpp"

namespace purse::detail {
namespace {

using Settings = std::map<std::string, std::string>;

// Takes the values that someone chose, as against those compiled into libpq.
Settings take_settings(PQconninfoOption* options, bool skip_compiled) {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> owner(options, PQconninfoFree);
  Settings settings;
  for (; options != nullptr && options->keyword != nullptr; ++options) {
    if (options->val == nullptr) continue;
    if (skip_compiled && options->compiled != nullptr && std::string(options->val) == options->compiled)
      continue;
    settings[options->keyword] = options->val;
  }
  return settings;
}

Settings parse(const std::string& conninfo) {
  refuse_nul("conninfo", conninfo);
  char* problem = nullptr;
  PQconninfoOption* options = PQconninfoParse(conninfo.c_str(), &problem);
  const std::unique_ptr<char, void (*)(void*)> owner(problem, PQfreemem);
  if (problem != nullptr) throw InvalidArgument(std::string("conninfo is not valid: ") + problem);
  if (options == nullptr) throw std::bad_alloc();
  return take_settings(options, false);
}

// What the service file and the environment add. libpq reads a named service only on its way to a connection,
// so this starts one with an sslmode that it refuses before it looks for any host.
Settings inherited(Settings given) {
  given["sslmode"] = "none-such";
  std::vector<const char*> keywords;
  std::vector<const char*> values;
  for (const auto& [keyword, value] : given) {
    keywords.push_back(keyword.c_str());
    values.push_back(value.c_str());
  }
  keywords.push_back(nullptr);
  const std::unique_ptr<PGconn, void (*)(PGconn*)> refused(
      PQconnectStartParams(keywords.data(), values.data(), 0), PQfinish);
  if (refused == nullptr) throw std::bad_alloc();
  return take_settings(PQconninfo(refused.get()), true);
}

}  // namespace

std::string complete_conninfo(const std::string& conninfo) {
  Settings given = parse(conninfo);
  Settings in_effect = given;
  in_effect.merge(inherited(given));

  const auto unless_set = [&](const char* keyword, const char* value) {
    if (in_effect.count(keyword) == 0) given[keyword] = value;
  };
  unless_set("connect_timeout", "2");
  unless_set("client_encoding", "UTF8");
  if ((in_effect["host"] + in_effect["hostaddr"]).find(',') != std::string::npos) {
    unless_set("target_session_attrs", "read-write");
  }

  std::string complete;
  for (const auto& [keyword, value] : given) {
    complete += keyword + "='";
    for (const char byte : value) {
      if (byte == '\'' || byte == '\\') complete += '\\';
      complete += byte;
    }
    complete += "' ";
  }
  return complete;
}

}  // namespace purse::detail
