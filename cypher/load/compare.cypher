// By property: how many stored values of x the rows contradict, and one of them. Empty text is no value, and a
// relationship without a weight weighs 1.
WITH x, row, [name IN keys(row[-1]) | [name, coalesce(nullIf(x[name], ''), {weight: 1}[name])]] AS stored
<update>
WITH row, stored
UNWIND stored AS pair
WITH row, pair WHERE pair[1] <> row[-1][pair[0]]
RETURN pair[0] AS property, count(*) AS count, collect([row[..-1], pair[1], row[-1][pair[0]]])[0] AS example
