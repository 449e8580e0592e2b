UNWIND $page_ids AS page_id
MATCH (n) WHERE id(n) = page_id
RETURN collect(page_id), collect(COUNT { (n)-[:<type>]<arrow>(<other>) })
