<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="15" failures="7" errors="0" time="0.059980732">
    <testsuite name="test/broken.test.js" timestamp="2027-01-06T06:35:22.637Z" hostname="ci" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="test/broken.test.js" name="test/broken.test.js" time="0">
            <failure message="Cannot find module &apos;left-out&apos;
Require stack:
- /app/test/broken.test.js" type="Error">
Error: Cannot find module &apos;left-out&apos;
Require stack:
- /app/test/broken.test.js
 ❯ test/broken.test.js:1:1

⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯
Serialized Error: { code: &apos;MODULE_NOT_FOUND&apos;, requireStack: [ &apos;/app/test/broken.test.js&apos; ] }
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="test/cart.test.js" timestamp="2027-01-06T06:35:22.646Z" hostname="ci" tests="9" failures="5" errors="0" skipped="2" time="0.057507001">
        <testcase classname="test/cart.test.js" name="cart &gt; adds up" time="0.001542517">
        </testcase>
        <testcase classname="test/cart.test.js" name="cart &gt; waits (5 ms)" time="0.022231682">
            <failure message="expected 2 to be 3 // Object.is equality" type="AssertionError">
AssertionError: expected 2 to be 3 // Object.is equality

- Expected
+ Received

- 3
+ 2

 ❯ test/cart.test.js:3:46
            </failure>
        </testcase>
        <testcase classname="test/cart.test.js" name="cart &gt; twice" time="0.009242189">
            <failure message="expected { a: 1, b: 2 } to deeply equal { a: 1, b: 3 }" type="AssertionError">
AssertionError: expected { a: 1, b: 2 } to deeply equal { a: 1, b: 3 }

- Expected
+ Received

  {
    &quot;a&quot;: 1,
-   &quot;b&quot;: 3,
+   &quot;b&quot;: 2,
  }

 ❯ test/cart.test.js:4:48
            </failure>
        </testcase>
        <testcase classname="test/cart.test.js" name="cart &gt; twice" time="0.003989948">
            <failure message="expected &apos;left&apos; to be &apos;right&apos; // Object.is equality" type="AssertionError">
AssertionError: expected &apos;left&apos; to be &apos;right&apos; // Object.is equality

Expected: &quot;right&quot;
Received: &quot;left&quot;

 ❯ test/cart.test.js:5:40
            </failure>
        </testcase>
        <testcase classname="test/cart.test.js" name="cart &gt; with a | in it &gt; throws" time="0.000734335">
            <failure message="Cannot read properties of null (reading &apos;total&apos;)" type="TypeError">
TypeError: Cannot read properties of null (reading &apos;total&apos;)
 ❯ test/cart.test.js:7:33
            </failure>
        </testcase>
        <testcase classname="test/cart.test.js" name="cart &gt; with a | in it &gt; later" time="0">
            <skipped/>
        </testcase>
        <testcase classname="test/cart.test.js" name="cart &gt; with a | in it &gt; some day" time="0">
            <skipped/>
        </testcase>
        <testcase classname="test/cart.test.js" name="cart &gt; prints results" time="0.005700079">
            <system-out>
FAIL test/ghost.test.js
  ● ghost
 × ghost
Tests:       9 failed, 9 total
      Tests  9 failed (9)

            </system-out>
        </testcase>
        <testcase classname="test/cart.test.js" name="cart &gt; connects" time="0.009923295">
            <failure message="connect ECONNREFUSED 127.0.0.1:1" type="Error">
Error: connect ECONNREFUSED 127.0.0.1:1
⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯
Serialized Error: { errno: -111, code: &apos;ECONNREFUSED&apos;, syscall: &apos;connect&apos;, address: &apos;127.0.0.1&apos;, port: 1 }
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="test/good.test.js" timestamp="2027-01-06T06:35:22.660Z" hostname="ci" tests="2" failures="0" errors="0" skipped="0" time="0.00061955">
        <testcase classname="test/good.test.js" name="fine" time="0.000348402">
        </testcase>
        <testcase classname="test/good.test.js" name="also fine" time="0.000155932">
        </testcase>
    </testsuite>
    <testsuite name="test/hooks.test.js" timestamp="2027-01-06T06:35:22.662Z" hostname="ci" tests="3" failures="1" errors="0" skipped="1" time="0.001854181">
        <testcase classname="test/hooks.test.js" name="stock &gt; counts" time="0">
            <skipped/>
        </testcase>
        <testcase classname="test/hooks.test.js" name="stands alone" time="0.000242503">
        </testcase>
        <testcase classname="test/hooks.test.js" name="stock" time="0.001457759">
            <failure message="no shelves" type="Error">
Error: no shelves
 ❯ test/hooks.test.js:2:27
            </failure>
        </testcase>
    </testsuite>
</testsuites>
