# The targets, each beside what was measured.
include "figures";

def met($passed): if $passed then "yes" else "**no**" end;

# The ratio of two cases' median rates, and the lowest and highest ratio within one round.
def rate_target($what; $name; $baseline; $least; $aim):
  named($name) as $case | named($baseline) as $base
  | ratio($case.rate; $base.rate) as $ratio
  | ([$case.rates, $base.rates] | transpose | map(select(all(. != null)) | ratio(.[0]; .[1]))) as $rounds
  | [$what, "\($least)", "\($aim)", "**\($ratio | fixed(2))**",
     "\($rounds | min | fixed(2)) to \($rounds | max | fixed(2))", met($ratio >= $least)];

def target_heading: ["Load", "At least", "Aim", "Measured", "Range over rounds", "Met"];

def edition_targets:
  cases("edition") | table(1; target_heading;
    rate_target("SQL edition, spread"; "edition/spread/32/local"; "plpgsql/spread/32/local"; 0.5; 0.8),
    rate_target("SQL edition, one wallet"; "edition/one/32/local"; "plpgsql/one/32/local"; 0.5; 0.8));

# What each headline case is compared with, and the multiple that it must reach and should aim for.
def headline_loads:
  ["One wallet, 1 ms flush, `BEGIN` and an `INSERT`", "shipping/one/32/slow", "plpgsql_shipping/one/32/slow", 4, 6],
  ["The same as one statement", "statement/one/32/slow", "plpgsql_statement/one/32/slow", 5.5, 8],
  ["Payments with one fee wallet, 1 ms flush, `BEGIN` and an `INSERT`",
   "fee/spread/32/slow", "plpgsql_shipping/one/32/slow", 3, 5],
  ["One wallet, 1 ms flush", "purse/one/32/slow", "plpgsql/one/32/slow", 14, 20],
  ["One wallet", "purse/one/32/local", "plpgsql/one/32/local", 5, 8],
  ["Spread", "purse/spread/32/local", "plpgsql/spread/32/local", 1, 1.5],
  ["Spread, with a ref, details and a consumer", "details/spread/32/local", "plpgsql/spread/32/local", 0.75, 1],
  ["Spread, each order a hold and its capture", "holds/spread/32/local", "plpgsql/spread/32/local", 0.4, 0.55],
  ["Spread, batches of 1,000 from 2 clients", "batches/spread/2/local", "plpgsql/spread/32/local", 5.5, 9];

def speed_targets:
  cases("headline") | table(1; target_heading;
    (headline_loads as [$what, $name, $baseline, $least, $aim] | rate_target($what; $name; $baseline; $least; $aim)),
    rate_target("One wallet beside an old snapshot, against its usual rate";
      "purse_snapshot/one/32/local"; "purse/one/32/local"; 0.6; 0.9));

# Against the tree of --compare. The least multiples are those set for 0.3.0 against 0.2.0.
def compare:
  (map(select(.section == "machine"))[0].other_version) as $version
  | cases("headline") | table(1; ["Load", "Orders/s", "In \($version)", "Multiple", "Range over rounds", "At least", "Met"];
    ((headline_loads as [$what, $name]
      | [$what, $name, "other_\($name)", {"purse/spread/32/local": 1.1, "batches/spread/2/local": 1.3}[$name] // 1]),
     ["The first load, against `flush_after_unlock = always` there",
      "shipping/one/32/slow", "other_shipping_always/one/32/slow", 0.9]) as [$what, $name, $other, $least]
    | rate_target($what; $name; $other; $least; null) as $target
    | [$what, (named($name, $other).rate | commas), $target[3, 4, 1, 5]]);

# Each hand-built case of "orders", with pg_purse's rate in the same setting as a multiple of its own.
def rivals:
  cases("orders") as $all
  | $all[] | select(.design | IN("transaction", "redis", "version", "plpgsql")) as $rival
  | $all | named("purse/\($rival.load)/\($rival.clients)/\($rival.disk)") as $purse
  | $rival + {lead: ratio($purse.rate; $rival.rate)};

def other_targets:
  table(1; ["What", "Target", "Measured", "Met"];
    ([rivals | select(.design != "plpgsql")] | select(. != []) | min_by(.lead)
     | ["Narrowest lead over designs 1 to 3 (\(design_label); \(setting_label))", "above 1", (.lead | fixed(2)),
        met(.lead > 1)]));

def lease_rivals:
  cases("leases") as $all | $all[] | select(.design == "redis") as $rival
  | $all | named("lease/\($rival.load)/\($rival.clients)/\($rival.disk)")
  | $rival + {design: "Redis lock, against `with_lease`", lead: ratio(.rate; $rival.rate)};

def not_faster:
  [rivals, lease_rivals] | if . == [] then null else
    table(2; ["Setting", "Design", "pg_purse's rate, as a multiple"];
      .[] | select(.lead <= 1) | [setting_label, design_label, (.lead | fixed(2))])
    // "pg_purse was ahead of every hand-built design in every setting measured."
  end;
