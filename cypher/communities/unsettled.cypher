// Whether `settle` would change the community n. One that has ended has no size.
(n.graphcomm_label <> $label OR NOT n:<label> OR (n.size IS NULL) <> coalesce(n.ended = true, false) OR <bare>)
