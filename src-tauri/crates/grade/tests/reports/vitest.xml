<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="3" failures="1" errors="0" time="0.010885676">
    <testsuite name="cart.test.mjs" timestamp="2026-12-25T12:30:01.996Z" tests="3" failures="1" errors="0" skipped="1" time="0.010885676">
        <testcase classname="cart.test.mjs" name="cart &gt; adds" time="0.00141549">
        </testcase>
        <testcase classname="cart.test.mjs" name="cart &gt; rounds" time="0.006337112">
            <failure message="off by one" type="Error">
Error: off by one
 ❯ cart.test.mjs:4:30
            </failure>
        </testcase>
        <testcase classname="cart.test.mjs" name="cart &gt; later" time="0">
            <skipped/>
        </testcase>
    </testsuite>
</testsuites>
