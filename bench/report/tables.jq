# The tables that are made from the results. README.md and docs/performance.md take some of them by name. A block is null if its cases were not run.
include "figures";
include "targets";

def machine:
  (map(select(.section == "machine" or .section == "server")) | add)
  | "Measured on \(.date) at commit `\(.commit)`: \(.cores) cores (\(.cpu)) shared by the servers and the driver, "
    + "\(.memory_gib) GiB of memory, \(.file_system), PostgreSQL \(.postgresql | split(" ")[0]) with "
    + "\(.shared_buffers) of shared buffers, and Redis \(.redis). The smallest commit takes "
    + "\(.local_commit_ms | milliseconds) ms on the local disk and \(.slow_commit_ms | milliseconds) ms with the "
    + "1 ms flush.";

def speed_heading: ["Orders/s", "p50 ms", "p99 ms", "Failed"];
def speed: [(.rate | commas), (.p50_ms | milliseconds), (.p99_ms | milliseconds), failures];

def headline:
  cases("headline") | table(1; ["Load", "pg_purse, orders/s", "p99 ms", "PL/pgSQL, orders/s", "p99 ms", "Multiple"];
    (headline_loads as [$what, $name, $baseline] | named($name) as $ours | named($baseline)
     | [$what] + [$ours, . | (.rate | commas), (.p99_ms | milliseconds)] + ["**\(ratio($ours.rate; .rate) | fixed(2))**"]),
    (named("purse_snapshot/one/32/local")
     | ["One wallet, beside a snapshot as old as the run", (.rate | commas), (.p99_ms | milliseconds), "", "", ""]))
  as $table | (map(.rates | length) | max) as $rounds
  | if $table == null then null else
      "\($table)\n\nEach figure is the median of \($rounds) runs of \(.[0].seconds) s, "
      + "\(if .[0].checkpoint then "each with" else "without" end) a checkpoint."
    end;

def readme:
  cases("headline") | table(2; ["Load", "Each call", "PL/pgSQL function", "pg_purse"];
    (["One wallet, 1 ms flush", "`BEGIN`, `place_order`, your `INSERT`, `COMMIT`", "shipping/one/32/slow"],
     ["One wallet, 1 ms flush", "`INSERT … SELECT … FROM place_order(…)`", "statement/one/32/slow"],
     ["One fee wallet, 1 ms flush", "`BEGIN`, `pay_order`, your `INSERT`, `COMMIT`", "fee/spread/32/slow"],
     ["One wallet, 1 ms flush", "`SELECT * FROM place_order(…)`", "purse/one/32/slow"],
     ["One wallet", "`SELECT * FROM place_order(…)`", "purse/one/32/local"],
     ["Spread over 100,000 wallets", "`SELECT * FROM place_order(…)`", "purse/spread/32/local"],
     ["Spread, 2 clients", "`place_orders` with 1,000 orders", "batches/spread/2/local"]) as [$what, $call, $name]
    | (headline_loads | select(.[1] == $name)[2]) as $baseline
    | [$what, $call, (if $name | test("^(fee|batches)/") then "" else named($baseline).rate | commas end),
       "**\(named($name).rate | commas)**"] | select(length == 4));

def footprint:
  cases("headline") | table(1; ["Bytes for each order, spread", "WAL", "Tables and indexes"];
    (["PL/pgSQL", "plpgsql"], ["pg_purse", "purse"], ["With a ref, details and an unread event", "details"],
     ["A hold and its capture", "holds"]) as [$what, $design]
    | named("\($design)/spread/32/local") | [$what, (.wal_bytes | commas), (.disk_bytes | commas)]);

def orders($disk):
  cases("orders") | table(3; ["Load", "Clients", "Design"] + speed_heading + ["WAL B", "Disk B"];
    .[] | select(.disk == $disk)
    | [load_label, "\(.clients)", design_label] + speed + [(.wal_bytes | commas), (.disk_bytes | commas)]);

def strategies:
  cases("strategies") | [named("optimistic/0%/8/local").mean_ms][0] as $calm
  | table(2; ["Conflicts (wallets)", "Strategy"] + speed_heading + ["Retried", "Within one retry", "Added ms"];
      .[] | [if .load == "0%" then "none" else "\(.load) (\(.wallets))" end, .design] + speed
        + [(.retried | percent), (.within_one_retry | percent),
           (if $calm then .mean_ms - $calm | milliseconds else "" end)]);

def leases:
  cases("leases") | table(2; ["Setting", "Lock"] + speed_heading + ["WAL B"];
    .[] | [setting_label, (design_label | ltrimstr("2 "))] + speed + [.wal_bytes | commas]);

def edition:
  cases("edition") | table(1; ["Load", "SQL edition, orders/s", "PL/pgSQL", "Multiple"];
    (["Spread", "/spread/32"], ["One wallet", "/one/32"], ["Both in batches", "_batches/spread/2"]) as [$what, $case]
    | named("edition\($case)/local") as $ours | named("plpgsql\($case)/local")
    | [$what, ($ours.rate | commas), (.rate | commas), (ratio($ours.rate; .rate) | fixed(2))]);

def growth:
  cases("growth") | table(0; ["Entries stored"] + speed_heading + ["WAL B"];
    named("small", "large") | [.entries | commas] + speed + [.wal_bytes | commas]);

def transaction:
  cases("transaction") | table(1; ["Wallets", "Calls", "Seconds", "µs a call", "Locks held"];
    .[] | [if .load == "one" then "one" else "one for each call" end, (.calls | commas), (.elapsed | fixed(2)),
           (.elapsed / .calls * 1e6 | fixed(1)), (.locks | commas)]);

def credits:
  cases("credits") | table(0; ["Credits in the wallet"] + speed_heading;
    .[] | select(.load) | [.load | tonumber | commas] + speed);

def grants:
  cases("credits") | table(0; ["Grants in the wallet", "Of them used up", "An order uses up", "p50 ms", "Mean ms"];
    .[] | select(.grants) | [.grants, .used_up, .uses_up | commas] + [.p50_ms, .mean_ms | fixed(3)]);

def memory:
  cases("memory") | table(0; ["Calls so far", "Memory contexts, KiB", "Private memory, KiB"];
    .[] | [.calls, .contexts_kib, .private_kib | commas]);

def errors: table(2; ["Section that failed", "Error"]; .[] | select(.error) | [.section, (.error | gsub("\\s+"; " "))]);

# In the order for a terminal: the verdicts last.
def blocks: {
  machine: machine, local: orders("local"), slow: orders("slow"), strategies: strategies, leases: leases,
  transaction: transaction, credits: credits, grants: grants, memory: memory, growth: growth, compare: compare,
  edition: edition, edition_targets: edition_targets,
  footprint: footprint, readme: readme, headline: headline,
  not_faster: not_faster, other_targets: other_targets, speed_targets: speed_targets, errors: errors
};

# Replaces what stands between each "<!-- NAME -->" and the next "<!-- end -->".
def fill_page($page):
  (blocks + {chart: "![Orders per second of each design with 32 clients](performance.svg)"}) as $blocks
  | $page | split("<!-- end -->")
  | (.[:-1][] |= (capture("^(?<text>.*<!-- (?<name>[a-z_]+) -->)"; "p")
      | "\(.text)\n\n\($blocks[.name] // "Not measured.")\n\n"))
  | join("<!-- end -->");
