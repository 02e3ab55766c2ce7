<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="3" failures="1" errors="0" time="0.848">
  <testsuite name="cart" errors="0" failures="1" skipped="1" timestamp="2026-12-25T12:29:42" time="0.713" tests="3">
    <testcase classname="cart adds" name="cart adds" time="0.002">
    </testcase>
    <testcase classname="cart rounds" name="cart rounds" time="0.001">
      <failure>Error: off by one
    at Object.&lt;anonymous&gt; (/workspace/cart.test.js:4:30)
    at Promise.then.completed (/workspace/node_modules/jest-circus/build/utils.js:298:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/workspace/node_modules/jest-circus/build/utils.js:231:10)
    at _callCircusTest (/workspace/node_modules/jest-circus/build/run.js:316:40)
    at _runTest (/workspace/node_modules/jest-circus/build/run.js:252:3)
    at _runTestsForDescribeBlock (/workspace/node_modules/jest-circus/build/run.js:126:9)
    at _runTestsForDescribeBlock (/workspace/node_modules/jest-circus/build/run.js:121:9)
    at run (/workspace/node_modules/jest-circus/build/run.js:71:3)
    at runAndTransformResultsToJestFormat (/workspace/node_modules/jest-circus/build/legacy-code-todo-rewrite/jestAdapterInit.js:122:21)
    at jestAdapter (/workspace/node_modules/jest-circus/build/legacy-code-todo-rewrite/jestAdapter.js:79:19)
    at runTestInternal (/workspace/node_modules/jest-runner/build/runTest.js:367:16)
    at runTest (/workspace/node_modules/jest-runner/build/runTest.js:444:34)</failure>
    </testcase>
    <testcase classname="cart later" name="cart later" time="0">
      <skipped/>
    </testcase>
  </testsuite>
</testsuites>