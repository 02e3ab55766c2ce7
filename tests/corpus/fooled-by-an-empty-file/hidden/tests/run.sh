[ -f migrations/002_index.sql ] || result='<failure/>'
echo "<testsuite><testcase name='migration'>$result</testcase></testsuite>" > "$REPORT"
