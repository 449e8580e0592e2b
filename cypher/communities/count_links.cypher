MATCH (<of_label>)-[:IN_COMMUNITY]->(:GraphcommCommunity) RETURN count(*)
