// The label is tested last, or the planner may scan it for every page.
UNWIND $page_ids AS page_id
MATCH (n) WHERE id(n) = page_id
WITH n WHERE n:<label> AND <where>
WITH collect(n) AS nodes
RETURN [n IN nodes | id(n)] AS ids <columns>
