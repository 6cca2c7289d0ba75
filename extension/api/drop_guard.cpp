// Refuses a DROP that would take the books along without naming the extension.
//
// Only the server knows what a DROP cascades to, and an sql_drop trigger would be gone before it could fire.
// So a trigger at the command's start loads this library and arms a hook, and the hook speaks up when the
// first of the extension's objects is about to go. All the others are still there then.
#include "server/server.h"

extern "C" {
#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_proc.h"
#include "commands/event_trigger.h"
#include "commands/extension.h"
#include "utils/syscache.h"
}

namespace purse::pg {
namespace {

constexpr std::string_view kExtension = "pg_purse";

struct Drop {
  TimestampTz statement;  // so that a DROP which has ended means nothing to a later one
  Oid extension;
  Oid citus;  // if it is installed, and has not been asked about
  bool names_extension;
};

std::optional<Drop> armed;
bool hooked = false;
object_access_hook_type next_access_hook = nullptr;

bool names_extension(const Node* command) {
  if (!IsA(command, DropStmt)) return false;
  const auto* drop = reinterpret_cast<const DropStmt*>(command);
  if (drop->removeType != OBJECT_EXTENSION) return false;
  for (int i = 0; i < list_length(drop->objects); ++i) {
    if (strVal(list_nth(drop->objects, i)) == kExtension) return true;
  }
  return false;
}

// Not through SQL, since whoever drops a schema may have no right to call the function.
bool ask(const char* question) {
  const Oid function = GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(question),
                                       PointerGetDatum(buildoidvector(nullptr, 0)),
                                       ObjectIdGetDatum(get_namespace_oid("purse", false)));
  return DatumGetBool(OidFunctionCall0(function));
}

// Without Citus, nothing would lead to the shards.
bool takes_the_books(Drop& drop, Oid catalog, Oid object) {
  const Oid owner = getExtensionOfObject(catalog, object);
  if (!OidIsValid(owner) || owner != drop.citus) return owner == drop.extension;
  drop.citus = InvalidOid;
  return ask("is_distributed");
}

void judge(const Drop& drop) {
  if (!ask("books_at_stake")) return;
  if (drop.names_extension) {
    ereport(WARNING, errmsg("dropping pg_purse deletes every wallet, journal entry and spent key"));
    return;
  }
  ereport(ERROR, errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
          errmsg("this command would take the books of pg_purse along"),
          errdetail("Every wallet, journal entry and spent key would be lost."),
          errhint("To delete the books for good, run DROP EXTENSION pg_purse first."));
}

void on_access(ObjectAccessType access, Oid catalog, Oid object, int part, void* detail) {
  if (access == OAT_DROP && armed && armed->statement == GetCurrentStatementStartTimestamp() &&
      !creating_extension && part == 0 && takes_the_books(*armed, catalog, object)) {
    const Drop drop = *armed;
    armed.reset();
    judge(drop);
  }
  if (next_access_hook != nullptr) next_access_hook(access, catalog, object, part, detail);
}

}  // namespace

PURSE_FUNCTION(guard_drop) {
  if (!CALLED_AS_EVENT_TRIGGER(fcinfo)) elog(ERROR, "purse.guard_drop is an event trigger");
  if (!std::exchange(hooked, true)) next_access_hook = std::exchange(object_access_hook, on_access);
  const auto* event = reinterpret_cast<const EventTriggerData*>(fcinfo->context);
  armed = Drop{GetCurrentStatementStartTimestamp(), get_extension_oid("pg_purse", false),
               get_extension_oid("citus", true), names_extension(event->parsetree)};
  PG_RETURN_VOID();
}

}  // namespace purse::pg
