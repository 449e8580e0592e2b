// What is stored already is not written again.
FOREACH (_ IN CASE WHEN all(name IN keys(row[-1]) WHERE x[name] IS NOT NULL AND x[name] = row[-1][name]) THEN [] ELSE [1] END |
    SET x += row[-1]
)
