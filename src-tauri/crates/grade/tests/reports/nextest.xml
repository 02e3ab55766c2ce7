<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="2" skipped="0" failures="1" errors="0" uuid="16cfef73-326f-4116-b01a-2210d589215e" timestamp="2026-12-25T12:30:30.146+00:00" time="0.046">
    <testsuite name="cart" tests="2" skipped="0" errors="0" failures="1">
        <testcase name="rounds" classname="cart" timestamp="2026-12-25T12:30:30.150+00:00" time="0.034">
            <failure message="thread &apos;rounds&apos; (9671) panicked at src/lib.rs:2:23" type="test failure with exit code 101">thread &apos;rounds&apos; (9671) panicked at src/lib.rs:2:23:
off by one
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test rounds ... FAILED

failures:

failures:
    rounds

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 2 filtered out; finished in 0.01s

</system-out>
            <system-err>
thread &apos;rounds&apos; (9671) panicked at src/lib.rs:2:23:
off by one
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
        <testcase name="adds" classname="cart" timestamp="2026-12-25T12:30:30.150+00:00" time="0.039"/>
    </testsuite>
</testsuites>
