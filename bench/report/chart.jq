# The chart of docs/performance.md: single calls with 32 clients, one panel of bars for each load and disk.
include "figures";

def designs: ["transaction", "redis", "version", "plpgsql", "purse"];
def panel_width: 400;
def panel_height: 150;
def bar_left: 115;
def longest_bar: 215;

def bar($top; $row):
  (28 + 21 * $row) as $y | (.rate / $top * longest_bar | ceil) as $width
  | "<text x=\"0\" y=\"\($y + 12)\">\(design_label)</text>",
    "<rect x=\"\(bar_left)\" y=\"\($y)\" width=\"\($width)\" height=\"15\" fill=\"\(
      if .design == "purse" then "#0b6bcb" else "#a5adb8" end)\"/>",
    "<text x=\"\(bar_left + $width + 5)\" y=\"\($y + 12)\">\(.rate | commas)</text>";

def panel($top; $column; $row):
  "<g transform=\"translate(\(20 + $column * panel_width) \(45 + $row * panel_height))\">",
  "<text x=\"0\" y=\"18\" font-weight=\"bold\">\(.[0] | load_label), \(
    if .[0].disk == "slow" then "1 ms added to each flush" else "local disk" end)</text>",
  (to_entries[] | .key as $position | .value | bar($top; $position)),
  "</g>";

def chart:
  (cases("orders") | map(select(.clients == 32 and (.design | IN(designs[]))))) as $cases
  | ([1, $cases[].rate] | max) as $top
  | (20 + 2 * panel_width) as $width | (55 + 3 * panel_height) as $height
  | "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"\($width)\" height=\"\($height)\" viewBox=\"0 0 \($width) \(
      $height)\" font-family=\"sans-serif\" font-size=\"12\" fill=\"#1f2328\">",
    "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>",
    "<text x=\"20\" y=\"30\" font-size=\"16\" font-weight=\"bold\">Orders per second, single calls, 32 clients</text>",
    (range(3) as $row | range(2) as $column
     | $cases | map(select(.load == ["spread", "skewed", "one"][$row] and .disk == ["local", "slow"][$column]))
     | select(. != []) | panel($top; $column; $row)),
    "</svg>";
