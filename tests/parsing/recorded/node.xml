<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="/app/nt/broken.test.js" time="0.279827" classname="test" failure="test failed">
		<failure type="testCodeFailure" message="test failed">
[Error: test failed] { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure', cause: 'test failed', exitCode: 1, signal: null }
		</failure>
	</testcase>
	<testsuite name="cart" time="0.012443" disabled="0" errors="0" tests="4" failures="1" skipped="2" hostname="ci">
		<testcase name="adds up" time="0.009017" classname="test"/>
		<testcase name="waits # 5" time="0.001402" classname="test" failure="Expected values to be strictly equal:2 !== 3">
			<failure type="testCodeFailure" message="Expected values to be strictly equal:2 !== 3">
Error [ERR_TEST_FAILURE]: Expected values to be strictly equal:

2 !== 3

    at async Promise.all (index 0) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:
  
  2 !== 3
  
      at TestContext.&lt;anonymous> (/app/nt/cart.test.js:5:34)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Promise.all (index 0)
      at async Suite.run (node:internal/test_runner/test:1135:7)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 2,
    expected: 3,
    operator: 'strictEqual'
  }
}
			</failure>
		</testcase>
		<testcase name="later" time="0.000180" classname="test">
			<skipped type="skipped" message="true"/>
		</testcase>
		<testcase name="some day" time="0.000197" classname="test">
			<skipped type="todo" message="true"/>
		</testcase>
	</testsuite>
	<testcase name="prints results" time="0.011768" classname="test"/>
	<!-- tests 6 -->
	<!-- suites 1 -->
	<!-- pass 2 -->
	<!-- fail 2 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 1 -->
	<!-- duration_ms 647.684327 -->
</testsuites>
