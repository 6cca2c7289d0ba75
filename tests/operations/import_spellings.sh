#!/usr/bin/env bash
# purse-import reads each spelling of an amount or a date as the one value that it can mean, or refuses it.
# Slow: runs in make test-full.
set -uo pipefail
# shellcheck source=scripts/lib/cluster.sh
source "$(dirname "$0")/../../scripts/lib/cluster.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"
# shellcheck source=tests/lib/import.sh
source "$PURSE_ROOT/tests/lib/import.sh"

cluster_create main && import_into main || exit
count=0

# check COLUMN QUERY: each input line is "spelling|options|the value, or ! and the refusal". USER in the query is the row's.
check() {
  local spelling options expected said header=user_id,balance,$1 amount=1,
  [[ $1 != balance ]] || header=user_id,balance amount=
  while IFS='|' read -r spelling options expected; do
    read -ra options <<<"$options"
    count=$((count + 1))
    said=$(import_text "$header\nu$count,$amount\"$spelling\"\n" "${options[@]}")
    if [[ $expected == '!'* ]]; then
      tap_like "$1 $spelling ${options[*]} is refused" "$said" "row 2 .*${expected#!}.*exit 1$"
    else
      tap_is "$1 $spelling ${options[*]} is $expected" "$(ask "${2/USER/\'u$count\'}")" "$expected"
    fi
  done
}

check balance "SELECT balance FROM purse.wallets WHERE user_id = USER" <<'CELLS'
999999999999999999||999999999999999999
12.50|--scale 2|1250
12|--scale 2|1200
-0,5|--scale 2|-50
\xe2\x88\x921\xc2\xa0234,50|--scale 2|-123450
1,234.50|--scale 2|123450
1.234,50|--scale 2|123450
1'234.5000|--scale 2|123450
1,23,456.00|--scale 2|12345600
1.234.567|--scale 0|1234567
0.125|--scale 3|125
9999999999999999.99|--scale 2|999999999999999999
1,250|--scale 2 --decimal-mark .|125000
1,250|--scale 2 --decimal-mark ,|125
1,250|--scale 2|!could be 1250 or 1.250; give --decimal-mark
12.00||!give --scale
12.5051|--scale 2|!never rounded
12,50|--scale 2 --decimal-mark .|!must be a number
1,2,3|--scale 2|!must be a number
(12.50)|--scale 2|!must be a number
NaN|--scale 2|!must be a number
10000000000000000|--scale 2|!more than 18 digits
CELLS

check expires_at "SELECT expires_at AT TIME ZONE 'UTC' FROM purse.grants WHERE user_id = USER" <<'CELLS'
2068-12-31||2069-01-01 00:00:00
2068-07-01|--time-zone CET|2068-07-01 22:00:00
2068-07-01 18:00|--time-zone Asia/Tokyo|2068-07-01 09:00:00
2068-07-01T18:00:00.5-04:00|--time-zone Asia/Tokyo|2068-07-01 22:00:00.5
2068-03-04|--date-order dmy|2068-03-05 00:00:00
20680304||2068-03-05 00:00:00
31.12.2068||2069-01-01 00:00:00
12/31/2068 1:30 PM||2068-12-31 13:30:00
Mar 4, 2068||2068-03-05 00:00:00
03/04/2068|--date-order dmy|2068-04-04 00:00:00
03/04/68|--date-order mdy|2068-03-05 00:00:00
4-Mar-68|--date-order dmy|2068-03-05 00:00:00
9999-12-31||10000-01-01 00:00:00
03/04/2068||!two dates; give --date-order
31/12/68||!two digits; give --date-order
31/12/99|--date-order dmy|!either century
12/31/2068|--date-order dmy|!no date of the calendar
2068-02-30||!no date of the calendar
0001-01-01||!may stand for never
1970-01-01 00:00:00||!may stand for never
tomorrow||!must be a date
61362||!must be a date
2068-07-01 18:00 CST||!must be a date
2068-10-28 02:30|--time-zone Europe/Berlin|!skip or repeat; give --clock-change
2068-10-28 02:30|--time-zone Europe/Berlin --clock-change earlier|2068-10-28 00:30:00
2068-10-28 02:30|--time-zone Europe/Berlin --clock-change later|2068-10-28 01:30:00
2068-10-28 02:30+02|--time-zone Europe/Berlin|2068-10-28 00:30:00
2068-10-29 02:30|--time-zone Europe/Berlin|2068-10-29 01:30:00
2068-03-25 02:30|--time-zone Europe/Berlin|!skip or repeat; give --clock-change
2068-03-25 02:30|--time-zone Europe/Berlin --clock-change earlier|2068-03-25 00:30:00
2068-03-25 02:30|--time-zone Europe/Berlin --clock-change later|2068-03-25 01:30:00
2068-03-26 02:30|--time-zone Europe/Berlin|2068-03-26 00:30:00
CELLS

# Havana's clocks skip midnight in March, and repeat it in November.
check starts_at "SELECT starts_at AT TIME ZONE 'UTC' FROM purse.grants WHERE user_id = USER" <<'CELLS'
2068-07-01|--time-zone Europe/Berlin|2068-06-30 22:00:00
2068-03-11|--time-zone America/Havana|2068-03-11 05:00:00
2068-11-04|--time-zone America/Havana|2068-11-04 04:00:00
never||!must be a date
CELLS
tap_done
