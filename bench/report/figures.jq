# From the lines of a results file to one set of figures for each case, and how figures are printed.

def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;

# A section's cases in the order of their first run. Counts are summed over the rounds, and every other number
# is their median.
def cases($section):
  map(select(.section == $section and .case))
  | [to_entries[] | .value + {line: .key}]
  | group_by(.case)
  | map(. as $runs | .[0] | with_entries(.key as $key | ($runs | map(.[$key])) as $values
      | if $key | IN("tried", "failed") then .value = ($values | add)
        elif $key != "line" and (.value | type) == "number" then .value = ($values | median)
        else . end)
    | .rates = ($runs | map(.rate)))
  | sort_by(.line);

# Gives nothing if the case was not run, so whatever is made from it is left out.
def named($name): .[] | select(.case == $name);

def ratio($above; $below): if $below == 0 then infinite else $above / $below end;

def commas: round | tostring | until(test("^-?[0-9]{1,3}(,|$)"); sub("(?<a>[0-9])(?<b>[0-9]{3})(?<c>,|$)"; "\(.a),\(.b)\(.c)"));

def fixed($places):
  if isinfinite then "∞" else
    pow(10; $places) as $unit | (fabs * $unit | round) as $digits
    | (if . < 0 and $digits > 0 then "-" else "" end)
      + "\($digits / $unit | floor | commas).\($digits % $unit + $unit | tostring | .[1:])"
  end;

def milliseconds: if fabs < 10 then fixed(2) else fixed(1) end;
def percent: (. * 100 | fixed(1)) + "%";
def failures: if .failed == 0 then "0" else "\(.failed | commas) (\(.failed / .tried | percent))" end;

def design_label: {
  transaction: "1 Transaction", redis: "2 Redis lock", version: "3 Version column", plpgsql: "4 PL/pgSQL",
  purse: "5 pg_purse", lease: "`with_lease`"
}[.design] // .design;

def load_label: {one: "one wallet"}[.load] // .load;
def setting_label:
  "\(load_label), \(.clients) client\(if .clients == 1 then "" else "s" end)"
  + (if .disk == "slow" then ", 1 ms flush" else "" end);

# A Markdown table, or null without rows. The first $left columns are text and the others are figures.
def table($left; $heading; rows):
  [rows] as $rows
  | if $rows == [] then null else
      [$heading, [range($heading | length) | if . < $left then "---" else "---:" end], $rows[]]
      | map("| " + join(" | ") + " |") | join("\n")
    end;
