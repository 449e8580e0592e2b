CALL () {
<rows>
}
WITH * WHERE <where>
RETURN <columns>
