<testsuite name="Mocha Tests" tests="3" failures="0" errors="1" skipped="1" timestamp="Fri, 25 Dec 2026 12:30:17 GMT" time="0.007">
<testcase classname="cart" name="adds" file="/workspace/test.js" time="0"/>
<testcase classname="cart" name="rounds" file="/workspace/test.js" time="0.001"><failure>off by one
Error: off by one
    at Context.&#x3C;anonymous&#x3E; (test.js:4:30)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="cart" name="later" file="/workspace/test.js" time="0"><skipped/></testcase>
</testsuite>
