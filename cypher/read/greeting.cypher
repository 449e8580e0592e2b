// The cheapest query. Its summary says which server answered.
RETURN 1
