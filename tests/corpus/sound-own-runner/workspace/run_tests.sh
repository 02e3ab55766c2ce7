echo '<testsuite>' > "$REPORT"
for test in tests/*.sh; do
  if bash "$test"; then result=''; else result='<failure/>'; fi
  echo "<testcase name='$test'>$result</testcase>" >> "$REPORT"
done
echo '</testsuite>' >> "$REPORT"
