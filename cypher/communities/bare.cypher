// Whether the community n has ended, and holds nothing of a user's: no property, label or relationship.
(all(name IN keys(n) WHERE name IN ['id', 'ended', 'graphcomm_job', 'graphcomm_label'])
 AND all(label IN labels(n) WHERE label IN ['GraphcommCommunity', n.graphcomm_label])
 AND NOT EXISTS { (n)--() })
