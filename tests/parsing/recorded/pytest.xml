<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="3" failures="4" skipped="2" tests="12" time="0.115" timestamp="2027-01-06T06:34:11.405581+00:00" hostname="ci"><testcase classname="" name="tests.test_broken" time="0.000"><error message="collection failure">ImportError while importing test module '/app/tests/test_broken.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/usr/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
tests/test_broken.py:1: in &lt;module&gt;
    import left_out
E   ModuleNotFoundError: No module named 'left_out'</error></testcase><testcase classname="tests.test_cart" name="test_adds_up" time="0.000" /><testcase classname="tests.test_cart" name="test_words[a b]" time="0.001" /><testcase classname="tests.test_cart" name="test_words[c - d]" time="0.001"><failure message="AssertionError: assert 'c - d' == 'a b'&#10;  &#10;  - a b&#10;  + c - d">text = 'c - d'

    @pytest.mark.parametrize("text", ["a b", "c - d", "e::f]"])
    def test_words(text):
&gt;       assert text == "a b"
E       AssertionError: assert 'c - d' == 'a b'
E         
E         - a b
E         + c - d

tests/test_cart.py:23: AssertionError</failure></testcase><testcase classname="tests.test_cart" name="test_words[e::f]]" time="0.001"><failure message="AssertionError: assert 'e::f]' == 'a b'&#10;  &#10;  - a b&#10;  + e::f]">text = 'e::f]'

    @pytest.mark.parametrize("text", ["a b", "c - d", "e::f]"])
    def test_words(text):
&gt;       assert text == "a b"
E       AssertionError: assert 'e::f]' == 'a b'
E         
E         - a b
E         + e::f]

tests/test_cart.py:23: AssertionError</failure></testcase><testcase classname="tests.test_cart.TestStock" name="test_counts" time="0.000"><error message="failed on setup with &quot;RuntimeError: no shelves&quot;">@pytest.fixture
    def shelves():
&gt;       raise RuntimeError("no shelves")
E       RuntimeError: no shelves

tests/test_cart.py:8: RuntimeError</error></testcase><testcase classname="tests.test_cart.TestStock" name="test_closes" time="0.001"><error message="failed on teardown with &quot;RuntimeError: left on&quot;">@pytest.fixture
    def lights():
        yield
&gt;       raise RuntimeError("left on")
E       RuntimeError: left on

tests/test_cart.py:14: RuntimeError</error></testcase><testcase classname="tests.test_cart" name="test_prints_results" time="0.001"><failure message="assert (1 + 1) == 3">def test_prints_results():
        print("tests/test_ghost.py::test_ghost FAILED\nFAILED tests/test_ghost.py::test_ghost - boo")
        print("____ test_ghost ____\n==== 9 passed in 0.01s ====")
&gt;       assert 1 + 1 == 3
E       assert (1 + 1) == 3

tests/test_cart.py:37: AssertionError</failure></testcase><testcase classname="tests.test_cart" name="test_connects" time="0.002"><failure message="ConnectionRefusedError: [Errno 111] Connection refused">def test_connects():
&gt;       socket.create_connection(("127.0.0.1", 1))

tests/test_cart.py:41: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 
/usr/lib/python3.11/socket.py:851: in create_connection
    raise exceptions[0]
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

address = ('127.0.0.1', 1), timeout = &lt;object object at 0x7fe21c5a5050&gt;
source_address = None, all_errors = False

    def create_connection(address, timeout=_GLOBAL_DEFAULT_TIMEOUT,
                          source_address=None, *, all_errors=False):
        """Connect to *address* and return the socket object.
    
        Convenience function.  Connect to *address* (a 2-tuple ``(host,
        port)``) and return the socket object.  Passing the optional
        *timeout* parameter will set the timeout on the socket instance
        before attempting to connect.  If no *timeout* is supplied, the
        global default timeout setting returned by :func:`getdefaulttimeout`
        is used.  If *source_address* is set it must be a tuple of (host, port)
        for the socket to bind as a source address before making the connection.
        A host of '' or port 0 tells the OS to use the default. When a connection
        cannot be created, raises the last error if *all_errors* is False,
        and an ExceptionGroup of all errors if *all_errors* is True.
        """
    
        host, port = address
        exceptions = []
        for res in getaddrinfo(host, port, 0, SOCK_STREAM):
            af, socktype, proto, canonname, sa = res
            sock = None
            try:
                sock = socket(af, socktype, proto)
                if timeout is not _GLOBAL_DEFAULT_TIMEOUT:
                    sock.settimeout(timeout)
                if source_address:
                    sock.bind(source_address)
&gt;               sock.connect(sa)
E               ConnectionRefusedError: [Errno 111] Connection refused

/usr/lib/python3.11/socket.py:836: ConnectionRefusedError</failure></testcase><testcase classname="tests.test_cart" name="test_later" time="0.000"><skipped type="pytest.skip" message="later">/app/tests/test_cart.py:44: later</skipped></testcase><testcase classname="tests.test_cart" name="test_known" time="0.000"><skipped type="pytest.xfail" message="" /></testcase><testcase classname="tests.test_good" name="test_fine" time="0.000" /></testsuite></testsuites>