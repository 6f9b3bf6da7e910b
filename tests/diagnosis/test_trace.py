from textwrap import dedent

from repodoctor.diagnosis.trace import read_trace


def read(text):
    return read_trace([dedent(text)])


def test_a_javascript_stack_with_a_code_frame_and_a_cause():
    trace = read("""
        TypeError: fetch failed
              3 | const quiet = 1;
            > 4 | await load();
                | ^
            at load (/app/src/load.js:4:7)
         ❯ test/load.test.ts:9:3
        Caused by: Error: no route
            at file:///app/node_modules/net/index.js:1:2 {
          code: 'EHOSTUNREACH'
    """)

    assert trace.error.splitlines() == [
        "TypeError: fetch failed",
        "Caused by: Error: no route",
        "code: 'EHOSTUNREACH'",
    ]
    assert trace.frames == (
        "/app/src/load.js",
        "test/load.test.ts",
        "/app/node_modules/net/index.js",
    )
    assert "await load()" in trace.stack
    assert "quiet" not in trace.stack


def test_python_frames_are_turned_round_and_keep_their_source():
    trace = read(r"""
        File "tests\test_a.py", line 3, in test_a
            total("x")
        File "shop\cart.py", line 8, in total
            return int(text)
        ValueError: not a number
    """)

    assert trace.error == "ValueError: not a number"
    assert trace.frames == ("shop/cart.py", "tests/test_a.py")
    assert "int(text)" in trace.stack


def test_where_error_lines_are_marked_the_rest_is_not_the_error():
    trace = read("""
        address = 'secret'

            def test_a(address):
        >       connect(address)
        E       OSError: no route

        tests/test_a.py:4: OSError
    """)

    assert trace.error == "OSError: no route"
    assert "secret" not in trace.stack


def test_a_slip_in_a_handler_hides_the_handled_error():
    text = "OSError: no route\nDuring handling of the above exception, another occurred:\n{}"

    assert read(text.format("NameError: log")).error == "NameError: log"
    assert "no route" in read(text.format("ApiError: offline")).error


def test_a_rust_panic_hides_what_was_printed_and_the_threads_name():
    for panic in ("at src/a.rs:4:1:\nno rows", "at 'no rows', src/a.rs:4:1"):
        trace = read(f"printed\nthread 'name' panicked {panic}")

        assert trace.error == "panicked:\nno rows"
        assert trace.frames == ("src/a.rs",)


def test_a_go_panic_and_its_goroutine():
    trace = read("""
        printed
        panic: no rows
        goroutine 7 [running]:
        example.org/shop.(*Cart).Total(0x0)
        \t/src/shop/cart.go:9 +0x1a
    """)

    assert trace.error == "panic: no rows"
    assert trace.frames == ("/src/shop/cart.go",)
