<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="1" tests="3" time="0.112" timestamp="2026-12-25T12:29:09.013876+00:00"><testcase classname="test_cart" name="test_adds[a b]" time="0.001" /><testcase classname="test_cart.TestCart" name="test_rounds" time="0.001"><failure message="AssertionError: off by one&#10;assert 1 &lt; 0">self = &lt;test_cart.TestCart object at 0x7fb363aac350&gt;

&gt;   def test_rounds(self): assert 1 &lt; 0, "off by one"
                           ^^^^^^^^^^^^^^^^^^^^^^^^^^
E   AssertionError: off by one
E   assert 1 &lt; 0

test_cart.py:7: AssertionError</failure></testcase><testcase classname="test_cart" name="test_later" time="0.001"><skipped type="pytest.xfail" message="" /></testcase></testsuite></testsuites>