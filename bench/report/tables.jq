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

def leases:
  cases("leases") | table(2; ["Setting", "Lock"] + speed_heading + ["WAL B"];
    .[] | [setting_label, (design_label | ltrimstr("2 "))] + speed + [.wal_bytes | commas]);

def edition:
  cases("edition") | table(1; ["Load", "SQL edition, orders/s", "PL/pgSQL", "Multiple"];
    (["Spread", "/spread/32"], ["One wallet", "/one/32"], ["Both in batches", "_batches/spread/2"]) as [$what, $case]
    | named("edition\($case)/local") as $ours | named("plpgsql\($case)/local")
    | [$what, ($ours.rate | commas), (.rate | commas), (ratio($ours.rate; .rate) | fixed(2))]);

def errors: table(2; ["Section that failed", "Error"]; .[] | select(.error) | [.section, (.error | gsub("\\s+"; " "))]);

# In the order for a terminal: the verdicts last.
def blocks: {
  machine: machine, local: orders("local"), slow: orders("slow"), leases: leases,
  compare: compare,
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
