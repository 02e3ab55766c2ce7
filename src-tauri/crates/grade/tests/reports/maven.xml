<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" name="CartTest" time="0.625" tests="3" errors="0" skipped="1" failures="1">
  <properties>
  </properties>
  <testcase name="rounds" classname="CartTest" time="0.073">
    <failure message="off by one" type="java.lang.AssertionError">java.lang.AssertionError: off by one
	at CartTest.rounds(CartTest.java:5)
</failure>
  </testcase>
  <testcase name="adds" classname="CartTest" time="0"/>
  <testcase name="later" classname="CartTest" time="0">
    <skipped/>
  </testcase>
</testsuite>