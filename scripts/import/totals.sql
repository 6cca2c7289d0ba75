-- Prints a line for each asset, to compare with the old system.

ANALYZE pg_temp.expired;

SELECT CASE WHEN bool_or(asset <> 'points') OVER () OR (SELECT dry_run FROM pg_temp.option) THEN asset || ': ' ELSE '' END
       || format('%s credited, %s already credited, %s with a zero balance', credited, credited_before, zeros)
       || CASE WHEN debited + debited_before > 0 THEN format(', %s debited, %s already debited', debited, debited_before) ELSE '' END
       || format('; total %s', total)
       || CASE WHEN expired > 0 THEN format('; %s expired and left out, worth %s', expired, expired_total) ELSE '' END
       || CASE WHEN plain > 0 THEN format(E'\nOf those already credited, %s came in through an earlier release, which read no '
                                          'terms or ids. They stay plain points, and never expire.', plain) ELSE '' END
FROM (SELECT asset,
             count(*) FILTER (WHERE amount > 0 AND NOT is_booked AND x.row_no IS NULL) AS credited,
             count(*) FILTER (WHERE amount > 0 AND is_booked) AS credited_before,
             count(*) FILTER (WHERE amount = 0 AND x.row_no IS NULL) AS zeros,
             count(*) FILTER (WHERE amount < 0 AND NOT is_booked) AS debited,
             count(*) FILTER (WHERE amount < 0 AND is_booked) AS debited_before,
             coalesce(sum(amount) FILTER (WHERE x.row_no IS NULL), 0) AS total,
             count(x.row_no) AS expired, sum(amount) FILTER (WHERE x.row_no IS NOT NULL) AS expired_total,
             count(*) FILTER (WHERE lost_its_terms AND terms - 'id' <> '{}') AS plain
      FROM (SELECT row_no, asset, amount, terms, is_booked, lost_its_terms FROM pg_temp.planned
            UNION ALL
            SELECT NULL, 'points', NULL, NULL, NULL, NULL WHERE NOT EXISTS (SELECT FROM pg_temp.planned)) AS p
      LEFT JOIN pg_temp.expired x USING (row_no)
      GROUP BY asset) AS sums
ORDER BY asset;
