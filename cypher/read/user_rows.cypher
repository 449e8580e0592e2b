// A user's query as one record, since the driver's cost is per record.
CALL () {
<rows>
}
WITH * WHERE <where>
WITH * LIMIT $page_rows
RETURN collect([<columns>])
